// Shows the picture for a clicked option at once, where Streamlit would first redraw the page several times.
// The other views are fetched after each run of the page, and a list's pictures when it gets the focus.
// Any other is fetched at the click. The run that the click starts has the last word.

const PAGE_FIRST_MS = 300;
const ALWAYS_FETCHED = "picture";

const inWidget = (element, key) => Boolean(element?.closest(`.st-key-${key}`));

class OptionPreview {
  constructor(view) {
    this.view = view;
    this.listening = new AbortController();
    const listen = (type, act) => document.addEventListener(type, (event) => {
      if (view.element.isConnected) act(event);
      else this.listening.abort();
    }, { capture: true, signal: this.listening.signal });
    listen("focusin", () => this.fetchNext());
    listen("click", ({ target }) => this.follow(target.closest("[role=radio], [role=option]")));
  }

  receive(data, send) {
    Object.assign(this, { data, send, frames: new Map(), clicked: null });
    this.view.show(data, send);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.fetchNext(), PAGE_FIRST_MS);
  }

  async follow(option) {
    if (!option) return;
    // A list opens outside its widget, which keeps the focus.
    const owner = option.role === "option" ? document.activeElement : option;
    const choice = this.data.preview.choices.findIndex(
      ([key, label]) => inWidget(owner, key) && label === option.textContent);
    // The frames are one click from the last run, so none is right for a second click.
    const isOffered = choice >= 0 && !this.clicked;
    this.clicked = option;
    const { data } = this;
    const frame = isOffered ? (this.frames.get(choice) ?? (await this.fetchBeforeRun(choice))) : null;
    if (this.clicked === option) this.view.show({ ...data, ...frame }, this.send);
  }

  async fetchBeforeRun(choice) {
    REQUESTS.hold();
    const frame = await fetchFrame(this.data.preview, choice);
    requestAnimationFrame(() => REQUESTS.release());
    return frame;
  }

  async fetchNext() {
    const { frames, data: { preview } } = this;
    const unfetched = (wanted) => preview.choices.findIndex(([key], choice) => !frames.has(choice) && wanted(key));
    const next = [(key) => inWidget(document.activeElement, key), (key) => key === ALWAYS_FETCHED]
      .map(unfetched).find((choice) => choice >= 0);
    if (this.fetching || this.clicked || next === undefined || !this.view.element.isConnected) return;
    this.fetching = true;
    const frame = await fetchFrame(preview, next);
    frames.set(next, frame && { ...frame, parsed: parse(frame.svg) });
    this.fetching = false;
    this.fetchNext();
  }
}
