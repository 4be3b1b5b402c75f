"use strict";
// A picture that zooms, with clicks, a box and corners drawn on it. All positions are in its pixels.

const DRAG_PIXELS = 6;

class Board {
  constructor(figure) {
    this.picture = svg("image");
    this.marks = svg("g");
    this.node = svg("svg", {}, this.picture, this.marks);
    this.size = null;
    this.figure = figure;
    figure.append(this.node);
  }

  // Until the picture is there, nothing can be clicked on it or decided about it.
  clear() {
    this.size = this.wanted = null;
    this.picture.removeAttribute("href");
    this.marks.replaceChildren();
  }

  async load(href) {
    const image = Object.assign(new Image(), { src: (this.wanted = href) });
    await image.decode();
    if (this.wanted !== href) return;
    this.size = [image.naturalWidth, image.naturalHeight];
    filled(this.picture, { href, width: this.size[0], height: this.size[1] }, []);
  }

  // `across` and `down` are the point, in shares of the picture, that stays where it is.
  look({ zoom, across, down }) {
    if (!this.size) return;
    const [width, height] = this.size;
    const hidden = 1 - 1 / zoom;
    this.node.setAttribute("viewBox", [across * width * hidden, down * height * hidden, width / zoom, height / zoom].join(" "));
  }

  at({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.node.getScreenCTM().inverse());
    return [x, y];
  }

  clamped(point) {
    return point.map((value, axis) => Math.round(Math.min(Math.max(value, 0), this.size[axis])));
  }

  draw({ points, box, corners }) {
    if (!this.size) return;
    const r = 11 / this.node.getScreenCTM().a;
    const dot = (kind) => ([cx, cy], index) => svg("circle", { class: kind, cx, cy, r, "data-index": index });
    const shapes = [
      box && svg("rect", { x: box[0], y: box[1], width: box[2] - box[0], height: box[3] - box[1] }),
      corners.length > 0 && svg("polygon", { points: corners.join(" ") }),
      corners.map(dot("corner")),
      points.map(dot("point")),
      points.map(([x, y], index) => svg("text", { x, y, "font-size": r * 1.15 }, index + 1)),
    ];
    this.marks.replaceChildren(...shapes.flat().filter(Boolean));
  }

  // A click adds or removes a point. A drag moves a corner, or else draws the box.
  listen({ onClick, onBox, onCorner, onDrop }) {
    this.node.addEventListener("pointerdown", (down) => {
      if (!this.size || down.button !== 0) return;
      const start = this.at(down);
      const index = (kind) => (down.target.classList.contains(kind) ? Number(down.target.dataset.index) : null);
      const [corner, point] = [index("corner"), index("point")];
      const ended = new AbortController();
      let dragged = false;
      const move = (event) => {
        dragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PIXELS;
        if (!dragged || !this.size) return;
        const [[x, y], [otherX, otherY]] = [this.clamped(this.at(event)), this.clamped(start)];
        if (corner !== null) onCorner(corner, [x, y]);
        else onBox([Math.min(x, otherX), Math.min(y, otherY), Math.max(x, otherX), Math.max(y, otherY)]);
      };
      const up = () => {
        ended.abort();
        if (dragged) onDrop();
        else if (this.size && start.every((value, axis) => value >= 0 && value <= this.size[axis])) onClick(this.clamped(start), point);
      };
      addEventListener("pointermove", move, { signal: ended.signal });
      addEventListener("pointerup", up, { signal: ended.signal });
    });
  }
}
