"""Starting the dashboard and using it in Chromium, for tests and benchmarks."""

import itertools
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("DAGSCOPE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
DAGSCOPE = (sys.executable, "-m", "dagscope_dashboard", "--no-browser", "--port")
PATIENCE_MS = 180_000
expect.set_options(timeout=60_000)


@contextmanager
def served(log, command=DAGSCOPE, **environment):
    """Run a command that ends with a port flag, in the log's folder, and give its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # A closed local port as the mirror keeps every server away from the examples' real addresses.
    offline = {"DAGSCOPE_EXAMPLES_MIRROR": "http://127.0.0.1:9", "DAGSCOPE_EXAMPLES_DIR": str(log.parent)}
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, str(port)],
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env=os.environ | offline | environment,
        )
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


class Tab:
    """One browser tab on the dashboard. ``faults`` gathers console errors and requests to other hosts."""

    def __init__(self, browser, url, width=1280, height=900, theme="light"):
        self.page = browser.new_page(
            viewport={"width": width, "height": height}, color_scheme=theme, reduced_motion="reduce"
        )
        self.page.set_default_timeout(PATIENCE_MS)
        self.faults = []
        self.paused = 0.0  # seconds spent only in making sure that the page was idle
        self.page.on("console", self._check_message)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._check_request)
        self._unanswered_since = None
        self.page.on("websocket", self._follow)
        self.page.goto(url)

    def _follow(self, socket):
        socket.on("framesent", lambda _: setattr(self, "_unanswered_since", time.monotonic()))
        socket.on("framereceived", lambda _: setattr(self, "_unanswered_since", None))

    def _awaits_server(self):
        """A busy server leaves the page looking idle until it starts the run that was asked for."""
        return self._unanswered_since is not None and time.monotonic() - self._unanswered_since < 10

    def _check_message(self, message):
        if message.type == "error" or "deprecat" in message.text.lower():
            self.faults.append(message.text)

    def _check_request(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            self.faults.append(f"request to {request.url}")

    def settle(self):
        """Wait until the page has stopped running, and check that it did not crash."""
        self.page.wait_for_selector("h1")
        idle = '[data-testid="stApp"][data-test-script-state="notRunning"]'
        quiet = 0
        while quiet < 4:
            self.page.wait_for_timeout(100)
            quiet = quiet + 1 if self.page.locator(idle).count() and not self._awaits_server() else 0
            self.page.wait_for_selector(idle)
        self.paused += 0.4
        crashes = self.page.get_by_test_id("stException").all_inner_texts()
        assert not crashes, crashes
        return self

    def go(self, name):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name, visible=True).first.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        offer = self.page.get_by_role("option", name=option, exact=True)
        # The list closes when the page scrolls, as it may just have done to bring the box into view.
        for _ in range(5):
            box.click()
            box.fill(option)
            self.page.wait_for_timeout(100)
            self.paused += 0.1
            with suppress(Timeout):
                offer.wait_for(timeout=5000)
                break
        offer.click()
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def upload(self, *paths):
        box, answers = self.go("Data").page.locator('input[type="file"]').first, itertools.count(1)
        with self.page.expect_response(
            lambda got: got.request.method == "PUT" and next(answers) >= len(paths)
        ):
            box.set_input_files(list(paths))
        return self.settle().settle()

    def download(self, name):
        with self.page.expect_download() as pending:
            self.page.get_by_role("button", name=name).first.click()
        return pending.value.path().read_bytes()

    def move_lambda(self, stops):
        slider = self.page.get_by_test_id("stSidebar").get_by_role("slider")
        for _ in range(abs(stops)):
            slider.press("ArrowRight" if stops > 0 else "ArrowLeft")
        return self.settle()

    @property
    def graph(self):
        return self.page.locator(".graph-view").first

    def drawn_edges(self):
        """The (source, target) of each edge in the first graph on the page."""
        expect(self.graph).to_have_attribute("data-settled", "true")
        return {tuple(edge) for edge in self.graph.evaluate("element => element.view.drawnEdges()")}

    def text(self):
        return self.page.get_by_test_id("stApp").inner_text().replace("\u2060", "")
