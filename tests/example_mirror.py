"""A loopback server of example files, which can also fail as real ones do."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        path, fault = self.server.folder / unquote(self.path).lstrip("/"), self.server.fault
        if fault == "absent" or not path.is_file():
            self.send_error(404)
            return
        content = path.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"cut": content[: len(content) // 2], "corrupt": content[::-1]}.get(fault, content))

    def log_message(self, *_):
        pass


@contextmanager
def mirror(folder):
    """Serve a folder. Set the server's ``fault`` to 'cut', 'corrupt' or 'absent'."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.fault, server.requests = folder, None, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
