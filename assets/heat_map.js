// The heat map beside the graph. It is a plain canvas because a plotly chart takes longer to redraw
// than the whole of the rest of a change of λ.

class HeatMap {
  constructor(element) {
    this.element = element;
    this.canvas = element.querySelector("canvas");
    this.readout = element.querySelector(".readout");
    this.canvas.onmousemove = (event) => this.describe(this.cellAt(event));
    this.canvas.onmouseleave = () => this.describe(null);
    this.canvas.onclick = (event) => {
      const cell = this.cellAt(event);
      if (cell?.value && this.matrix.block === 1) this.send("picked", { names: [cell.cause, cell.effect] });
    };
  }

  show(matrix, colours, send) {
    this.element.hidden = !matrix;
    if (!matrix) return;
    Object.assign(this, { matrix, send });
    const { labels, cells, values, limit, positiveSign } = matrix;
    const [above, below] = positiveSign > 0 ? colours : [...colours].reverse();
    const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    const [aboveZero, belowZero] = [channels(above), channels(below)];
    const image = new ImageData(labels.length, labels.length);
    cells.forEach((cell, k) => {
      image.data.set(values[k] > 0 ? aboveZero : belowZero, 4 * cell);
      // The root keeps weak entries visible.
      image.data[4 * cell + 3] = 255 * Math.sqrt(Math.abs(values[k]) / limit);
    });
    this.canvas.width = this.canvas.height = labels.length;
    this.canvas.style.imageRendering = labels.length <= 250 ? "pixelated" : "auto";
    this.canvas.getContext("2d").putImageData(image, 0, 0);

    const part = (name) => this.element.querySelector(name);
    part(".title").textContent = matrix.title;
    part(".ramp").style.background = `linear-gradient(to right, ${below}, transparent, ${above})`;
    part(".low").textContent = `−${limit.toPrecision(2)}`;
    part(".high").textContent = limit.toPrecision(2);
    for (const axis of [".rows", ".columns"]) {
      part(axis).replaceChildren(...[0, 1, 2, 3].map((step) => {
        const tick = document.createElement("span");
        tick.textContent = tick.title = labels[Math.round((step * (labels.length - 1)) / 3)];
        return tick;
      }));
    }
    this.describe(null);
  }

  cellAt({ offsetX, offsetY }) {
    const { labels, cells, values } = this.matrix;
    const [column, row] = [offsetX, offsetY].map((at) => Math.floor((at / this.canvas.clientWidth) * labels.length));
    if (column < 0 || column >= row || row >= labels.length) return null;
    return { cause: labels[column], effect: labels[row], value: values[cells.lastIndexOf(row * labels.length + column)] };
  }

  describe(cell) {
    this.readout.textContent = cell ? `${cell.cause} → ${cell.effect}: ${cell.value ?? "no edge"}` : this.matrix.hint;
    this.canvas.style.cursor = cell?.value ? "pointer" : "";
  }
}
