// Getting the pictures that previews.py offers. Both views' previews use this.

const RIGHT_OF_WAY_MS = 100; // the longest that a run of the page waits for a picture

// A click asks for a picture and for a run of the page at once. The run keeps the server and the browser busy
// for several times as long, and the picture would wait in both. So Streamlit's request goes second.
class HeldRequests {
  hold() {
    if (this.held) return;
    const held = (this.held = []);
    this.send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
      held.push([this, message]);
    };
    this.timer = setTimeout(() => this.release(), RIGHT_OF_WAY_MS);
  }

  release() {
    if (!this.held) return;
    clearTimeout(this.timer);
    WebSocket.prototype.send = this.send;
    for (const [socket, message] of this.held) socket.send(message);
    this.held = null;
  }
}

const REQUESTS = new HeldRequests();

const fetchFrame = (preview, choice) =>
  fetch(`${preview.address}/${choice}`).then((answer) => answer.json()).catch(() => null);
