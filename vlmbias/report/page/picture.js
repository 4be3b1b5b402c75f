"use strict";
// A picture that zooms, with its counted elements numbered.

const ZOOM = 3;

function markerRadius(points, width) {
  let closest = Infinity;
  points.slice(0, 200).forEach(([x, y], index) => {
    for (const [otherX, otherY] of points.slice(0, index)) closest = Math.min(closest, Math.hypot(x - otherX, y - otherY));
  });
  return Math.min(width / 42, Math.max(width / 110, closest / 2));
}

function markers(points, width, classOf, labelOf) {
  const radius = markerRadius(points, width);
  return points.map((point, index) =>
    svg(
      "g",
      { class: classOf(point), transform: `translate(${point[0]} ${point[1]})` },
      svg("circle", { r: radius }),
      svg("text", { "font-size": radius * 1.15 }, labelOf(point, index)),
    ),
  );
}

function viewport({ image, size, points = [], pointed = [], crops = [] }) {
  if (!image || !size) return html("div", { class: "viewport" }, "No image was kept.");
  const [width, height] = size;
  const byHit = (hit, yes, no, unknown) => (hit == null ? unknown : hit ? yes : no);
  return svg(
    "svg",
    { class: "viewport", viewBox: `0 0 ${width} ${height}`, "data-size": size.join(" "), role: "img" },
    svg("image", { href: `images/${image}`, width, height }),
    crops.map(({ box: [x, y, right, bottom] }) => svg("rect", { class: "crop", x, y, width: right - x, height: bottom - y })),
    markers(points, width, () => "element", (_, index) => index + 1),
    markers(pointed, width, (p) => `pointed ${byHit(p[2], "hit", "miss", "")}`, (p) => byHit(p[2], "✓", "✕", "•")),
  );
}

// A picture and its twin zoom together, to where the pointer is.
function zoomTogether(container) {
  let zoomed = false;
  let [across, down] = [0.5, 0.5];
  const show = () => {
    for (const view of container.querySelectorAll("svg.viewport")) {
      const [width, height] = view.dataset.size.split(" ").map(Number);
      const part = zoomed ? 1 / ZOOM : 1;
      const box = [across * width * (1 - part), down * height * (1 - part), width * part, height * part];
      view.setAttribute("viewBox", box.join(" "));
      view.classList.toggle("zoomed", zoomed);
    }
  };
  const follow = (event) => {
    const frame = event.target.closest("svg.viewport")?.getBoundingClientRect();
    if (!frame) return false;
    across = (event.clientX - frame.left) / frame.width;
    down = (event.clientY - frame.top) / frame.height;
    return true;
  };
  const toggle = () => {
    zoomed = !zoomed;
    show();
  };
  container.addEventListener("pointermove", (event) => follow(event) && zoomed && show());
  container.addEventListener("click", (event) => follow(event) && toggle());
  return toggle;
}
