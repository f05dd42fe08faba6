// Lets the graph follow the λ slider as it is dragged. Streamlit tells the server only of a release, so
// the pictures at all stops are fetched when the user approaches the slider, and are shown from here.
// A stop without a picture waits for the server.

const SLIDER = ".st-key-lambda";

class LambdaPreview {
  constructor(view) {
    this.view = view;
    this.listening = new AbortController();
    const approach = ({ target, relatedTarget }) => {
      if (!this.inUse() || !target.closest(SLIDER) || relatedTarget?.closest(SLIDER)) return;
      if (this.data.preview && this.data.preview.key !== this.key) this.send("approached", true);
    };
    for (const type of ["pointerover", "focusin"]) {
      document.addEventListener(type, approach, { signal: this.listening.signal });
    }
    this.observer = new MutationObserver(() => this.inUse() && this.follow());
    this.observer.observe(document.body, { subtree: true, attributeFilter: ["aria-valuetext"] });
  }

  inUse() {
    if (this.view.element.isConnected) return true;
    this.listening.abort();
    this.observer.disconnect();
    return false;
  }

  receive(data, send) {
    Object.assign(this, { data, send });
    if (data.preview?.frames) ({ key: this.key, frames: this.frames } = data.preview);
    this.view.show(this.frame() ?? data, send);
  }

  follow() {
    const frame = this.frame();
    if (frame && frame.drawing.name !== this.view.drawing.name) this.view.show(frame, this.send);
  }

  frame() {
    if (!this.key || this.data.preview?.key !== this.key) return null;
    const frame = this.frames[document.querySelector(`${SLIDER} input`)?.getAttribute("aria-valuetext")];
    return frame && { ...this.data, ...frame, drawing: { ...frame.drawing, nodes: this.data.drawing.nodes } };
  }
}
