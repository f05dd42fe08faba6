// Lets the graph follow the λ slider as it is dragged. Streamlit tells the server only of a release, so
// the pictures are fetched from here: the one under the thumb at once, and its neighbours ahead of time,
// when the user approaches the slider. A stop that has no picture to give waits for the page to run.

const SLIDER = ".st-key-lambda";
const AHEAD_MS = 3000;

class LambdaPreview {
  constructor(view) {
    this.view = view;
    this.frames = new Map(); // by the stop's label; null where the server had none
    this.aheadUntil = 0;
    this.listening = new AbortController();
    const approach = ({ target, relatedTarget }) => {
      if (this.inUse() && target.closest(SLIDER) && !relatedTarget?.closest(SLIDER)) this.fetchAhead();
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
    if (data.preview?.address !== this.data?.preview?.address) this.frames = new Map();
    Object.assign(this, { data, send });
    if (data.preview) this.frames.set(data.preview.shown, data);
    this.view.show(this.frame() ?? data, send);
  }

  follow() {
    const frame = this.frame();
    if (frame && frame.drawing.name !== this.view.drawing.name) this.view.show(frame, this.send);
    const isAwaited = frame === undefined && this.data.preview?.choices.includes(this.stop());
    if (isAwaited) REQUESTS.hold();
    else requestAnimationFrame(() => REQUESTS.release());
    this.fetchNext();
  }

  stop() {
    return document.querySelector(`${SLIDER} input`)?.getAttribute("aria-valuetext");
  }

  frame() {
    const frame = this.frames.get(this.stop());
    return frame && { ...this.data, ...frame, drawing: { ...frame.drawing, nodes: this.data.drawing.nodes } };
  }

  fetchAhead() {
    this.aheadUntil = performance.now() + AHEAD_MS;
    this.fetchNext();
  }

  // One request at a time, so that a quick drag skips the stops that it has passed.
  async fetchNext() {
    const { frames, data: { preview } } = this;
    const at = preview?.choices.indexOf(this.stop()) ?? -1;
    if (this.fetching || at < 0) return;
    const reach = performance.now() < this.aheadUntil ? Infinity : 0;
    const [next] = [...preview.choices.keys()]
      .filter((stop) => !frames.has(preview.choices[stop]) && Math.abs(stop - at) <= reach)
      .sort((one, other) => Math.abs(one - at) - Math.abs(other - at));
    if (next === undefined) return;
    this.fetching = true;
    const frame = await fetchFrame(preview, next);
    if (!frames.has(preview.choices[next])) frames.set(preview.choices[next], frame);
    this.fetching = false;
    if (this.inUse()) this.follow();
  }
}
