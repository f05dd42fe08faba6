// The interactive graph. One vis network lives as long as its element, and each new drawing is applied
// to it as a difference, so the zoom and dragged nodes survive a change of λ.

const FADE_MS = 260;
const CIRCLE_RADIUS = 0.4; // of an end's length, as vis draws it
const DIMMED = 0.12;
const MAX_FIT_SCALE = 1.25;

class GraphView {
  constructor(element) {
    this.element = element;
    this.canvas = element.querySelector(".canvas");
    this.heatMap = new HeatMap(element.querySelector(".heat-map"));
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.sent = new Map(); // each node and edge as last received, to skip the unchanged
    this.fades = new Map(); // edge id → {opacity, goal, colour}
    this.network = new vis.Network(this.canvas, { nodes: this.nodes, edges: this.edges }, { physics: false });
    this.network.canvas.frame.tabIndex = -1; // It answers no key. The search box does.
    this.network.on("click", (event) => this.pick(event));
    this.network.on("dragEnd", (event) => this.dropped(event));
    this.network.on("zoom", () => (this.zoomed = true));
    this.network.on("resize", () => this.zoomed || requestAnimationFrame(() => this.fit()));
    for (const part of ["Node", "Edge"]) {
      this.network.on(`hover${part}`, () => (this.canvas.style.cursor = "pointer"));
      this.network.on(`blur${part}`, () => (this.canvas.style.cursor = ""));
    }
    this.network.on("beforeDrawing", (context) => this.drawHairlines(context));
    this.network.on("afterDrawing", (context) => this.hollowCircles(context));
    this.network.on("afterDrawing", () => (element.dataset.drawn = this.drawing?.name));
    for (const button of element.querySelectorAll("[data-zoom]")) {
      button.onclick = () => this.zoom(Number(button.dataset.zoom));
    }
    // The wheel scrolls the page, unless the graph was clicked or a pinch or Ctrl asks for a zoom.
    const wheel = (event) => event.ctrlKey || element.matches(":focus-within") || event.stopPropagation();
    element.addEventListener("wheel", wheel, { capture: true });
  }

  show({ drawing, matrix, height }, send) {
    const isNew = drawing.scene !== this.drawing?.scene;
    const selectionChanged = String(drawing.selection) !== String(this.drawing?.selection);
    this.drawing = drawing;
    this.send = send;
    this.canvas.style.height = `clamp(${height}px, ${height / 9}vh, ${1.3 * height}px)`;
    this.canvas.setAttribute("aria-label", `A graph of ${drawing.edges.length} edges`);
    if (isNew) {
      for (const collection of [this.edges, this.nodes, this.sent, this.fades]) collection.clear();
      this.zoomed = false;
    }
    this.heatMap.show(matrix, drawing.signColours, send);
    this.applyOptions();
    const nodeCount = this.nodes.length;
    const kept = new Set(drawing.nodes.map((node) => node.id));
    const gone = this.nodes.getIds().filter((id) => !kept.has(id));
    gone.forEach((id) => this.sent.delete(id));
    // vis forgets the edges of a node that goes, so those cannot fade.
    this.removeEdges(this.edges.getIds({ filter: (edge) => !kept.has(edge.from) || !kept.has(edge.to) }));
    if (gone.length) this.nodes.remove(gone);
    this.update(this.nodes, this.changed(drawing.nodes));
    this.applyEdges(isNew);
    this.applyLegend();
    if (isNew || (!this.zoomed && nodeCount !== this.nodes.length)) this.fit();
    if (isNew || selectionChanged) this.applySelection();
  }

  changed(items) {
    return items.filter((item) => {
      const [before, now] = [this.sent.get(item.id), JSON.stringify(item)];
      this.sent.set(item.id, now);
      return before !== now;
    });
  }

  update(dataSet, items) {
    // vis would draw at once, twice. The next frame draws anyway.
    this.network.body.emitter.emit("_blockRedraw");
    if (items.length) dataSet.update(items);
    this.network.body.emitter.emit("_allowRedraw");
  }

  applyOptions() {
    const style = getComputedStyle(this.element);
    const [text, page, box, accent, face] = ["text-color", "background-color", "secondary-background-color",
      "primary-color", "font"].map((name) => style.getPropertyValue(`--st-${name}`).trim());
    const picked = { background: box, border: accent };
    const themed = {
      nodes: {
        font: { color: text, face },
        color: { background: box, border: "#8a94a3", highlight: picked, hover: picked },
      },
      edges: { font: { color: text, strokeColor: page, face } },
    };
    if (!this.changed([{ id: Symbol.for("options"), themed, options: this.drawing.options }]).length) return;
    this.network.setOptions(this.drawing.options);
    this.network.setOptions(themed);
  }

  applyEdges(atOnce) {
    const { edges, selection } = this.drawing;
    const entering = edges.filter((edge) => !this.fades.has(edge.id));
    for (const fade of this.fades.values()) fade.goal = 0;
    for (const edge of entering) this.fades.set(edge.id, { opacity: atOnce ? 1 : 0.15 });
    for (const edge of edges) {
      const related = selection.every((name) => name === edge.from || name === edge.to);
      this.fades.get(edge.id).goal = related ? 1 : selection.length === 1 ? DIMMED : 0.45;
    }
    this.update(this.edges, this.changed(edges.map(({ title, ...look }) => look)).map((edge) => {
      const color = { color: edge.color, highlight: edge.color, hover: edge.color };
      return { ...edge, color: { ...color, opacity: this.fades.get(edge.id).opacity } };
    }));
    // Nearly every tooltip changes with λ. Through the data set, each would rebuild its edge.
    for (const edge of edges) this.network.body.edges[edge.id].title = edge.title;
    // A tooltip that is open speaks of the last drawing. The pointer's next move opens a true one.
    this.network.interactionHandler.popup?.hide();
    this.network.interactionHandler.popupObj = undefined;
    this.element.dataset.settled = "false";
    cancelAnimationFrame(this.frame);
    this.fade(performance.now());
  }

  fade(previous) {
    this.frame = requestAnimationFrame(() => {
      const now = performance.now();
      const step = (now - previous) / FADE_MS;
      const moving = [...this.fades].filter(([, fade]) => fade.opacity !== fade.goal);
      for (const [id, fade] of moving) {
        const gap = fade.goal - fade.opacity;
        fade.opacity = Math.abs(gap) <= step ? fade.goal : fade.opacity + Math.sign(gap) * step;
        // Going through the data set would rebuild the whole network on every frame.
        this.network.body.edges[id].options.color.opacity = fade.opacity;
      }
      this.network.redraw();
      if (moving.length) this.fade(now);
      else this.settle();
    });
  }

  settle() {
    this.removeEdges([...this.fades.keys()].filter((id) => this.fades.get(id).goal === 0));
    this.element.dataset.settled = "true";
  }

  removeEdges(ids) {
    for (const id of ids) {
      this.fades.delete(id);
      this.sent.delete(id);
    }
    if (ids.length) this.edges.remove(ids);
  }

  // Thousands of vis edges would take a visible time to update, so the weak ones are plain lines.
  drawHairlines(context) {
    if (!this.drawing?.hairlines.length) return;
    const { hairlines, nodes, signColours, selection } = this.drawing;
    const places = this.network.getPositions();
    context.save();
    context.globalAlpha = Math.min(0.35, 3.5 / Math.sqrt(hairlines.length)) / (1 + selection.length);
    context.lineWidth = 0.7 / this.network.getScale();
    for (const [from, to, negative] of hairlines) {
      const [start, end] = [places[nodes[from].id], places[nodes[to].id]];
      if (!start || !end) continue;
      context.strokeStyle = signColours[negative];
      context.beginPath();
      context.moveTo(start.x, start.y);
      context.lineTo(end.x, end.y);
      context.stroke();
    }
    context.restore();
  }

  // An end of unknown kind is by convention a hollow circle. vis can only fill one.
  hollowCircles(context) {
    const ends = Object.values(this.network.body.edges).filter((edge) => edge.connected).flatMap((edge) =>
      ["from", "to"].filter((side) => edge.options.arrows[side].type === "circle").map((side) => [edge, side]));
    if (!ends.length) return;
    context.fillStyle = getComputedStyle(this.element).getPropertyValue("--st-background-color");
    for (const [edge, side] of ends) {
      const { point, angle, length } = edge.edgeType.getArrowData(
        context, side, edge.edgeType.getViaNode(), edge.selected, edge.hover, edge.getFormattingValues());
      const radius = CIRCLE_RADIUS * length;
      context.beginPath();
      context.arc(point.x - radius * Math.cos(angle), point.y - radius * Math.sin(angle), 0.7 * radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  applySelection() {
    // What was picked is explained beneath the graph, which may be past the window's edge.
    const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
    if (this.drawing.selection.length) this.element.scrollIntoView({ block: "nearest", behavior });
    const names = this.drawing.selection.filter((name) => this.nodes.get(name));
    this.network.selectNodes(names, false);
    if (names.length !== 1) return;
    const { x, y } = this.network.canvasToDOM(this.network.getPosition(names[0]));
    const inSight = x > 0 && y > 0 && x < this.canvas.clientWidth && y < this.canvas.clientHeight;
    if (inSight && this.network.getScale() > 0.3) return;
    this.zoomed = true;
    this.network.focus(names[0], { scale: Math.max(this.network.getScale(), 0.55), animation: { duration: 300 } });
  }

  applyLegend() {
    this.element.querySelector(".legend").replaceChildren(...this.drawing.legend.map(([label, colour, line]) => {
      const entry = document.createElement("span");
      if (colour) entry.appendChild(document.createElement("i")).style.borderTop = `3px ${line} ${colour}`;
      entry.append(label);
      return entry;
    }));
  }

  fit() {
    const places = Object.values(this.network.getPositions());
    if (!places.length) return;
    const span = (axis) => [Math.min(...places.map((p) => p[axis])), Math.max(...places.map((p) => p[axis]))];
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const { clientWidth, clientHeight } = this.canvas;
    const scale = Math.min((clientWidth - 16) / (right - left + 130), (clientHeight - 64) / (bottom - top + 50));
    const position = { x: (left + right) / 2, y: (top + bottom) / 2 };
    if (scale > 0) this.network.moveTo({ position, scale: Math.min(scale, MAX_FIT_SCALE) });
  }

  zoom(factor) {
    this.zoomed = Boolean(factor);
    if (factor) this.network.moveTo({ scale: this.network.getScale() * factor });
    else this.fit();
  }

  pick({ nodes, edges }) {
    const edge = nodes.length ? null : edges.length && this.edges.get(edges[0]);
    this.send("picked", { names: edge ? [edge.from, edge.to, ...(edge.lag ? [edge.lag] : [])] : nodes });
  }

  dropped({ nodes }) {
    if (nodes.length) this.send("moved", this.network.getPositions(nodes));
    else this.zoomed = true;
  }

  drawnEdges() {
    return this.edges.map((edge) => [edge.from, edge.to]);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".graph-view");
  element.latest = data;
  const draw = () => {
    element.view ??= new GraphView(element);
    element.preview ??= new LambdaPreview(element.view);
    element.preview.receive(element.latest, setTriggerValue);
  };
  // The library comes in an element of its own, which may arrive later.
  if (globalThis.vis) draw();
  else addEventListener("vis-loaded", draw, { once: true });
}
