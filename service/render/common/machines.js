// Grids that are drawn as the thing they stand for: a wheel, and a ball's fall through pegs.

import { svg } from "./dom.js";

/** The cells around a wheel, turned so that the marked one is under the pointer. */
export function drawWheel(grid, key) {
  const cells = grid.rows.flat();
  const [angle, landed] = [360 / cells.length, cells.findIndex((cell) => cell.marked)];
  const edge = Math.PI / cells.length;
  const [x, y] = [100 * Math.sin(edge), -100 * Math.cos(edge)];
  const segment = (cell, place) =>
    svg(
      "g.segment",
      {
        class: `tone-${cell.tone} ${cell.marked ? "marked" : ""}`,
        transform: `rotate(${(place - landed) * angle})`,
      },
      svg("path", { d: `M0 0L${-x} ${y}A100 100 0 0 1 ${x} ${y}z` }),
      svg("text", { transform: "rotate(-90) translate(82)" }, cell.text),
    );
  return svg(
    "svg.wheel",
    {
      viewBox: "-112 -116 224 228",
      role: "img",
      "aria-label": `${grid.label}: ${cells[landed].label}`,
    },
    svg("circle.rim", { r: 105 }),
    svg("g.turning", { "data-enter": key, vars: { segments: cells.length } }, cells.map(segment)),
    svg("circle.hub", { r: 60 }),
    svg("path.spokes", { d: "M-30 0h60M0-30v60M0-7A7 7 0 0 1 0 7 7 7 0 0 1 0-7" }),
    svg("path.pointer", { d: "M-8-114H8L0-97z" }),
  );
}

/** The first row's cells are the bounces, and the second row's the buckets. */
export function drawPegs(grid, key) {
  const [bounces, buckets] = grid.rows;
  const [gap, drop] = [30, 18];
  const pegs = bounces.flatMap((_, row) =>
    Array.from({ length: row + 1 }, (_, peg) =>
      svg("circle.peg", { cx: (peg - row / 2) * gap, cy: row * drop, r: 2.5 }),
    ),
  );
  let x = 0;
  const path = bounces.map((bounce, row) => {
    x += bounce.text === "↘" ? gap / 2 : -gap / 2;
    return `Q${x} ${row * drop - 12} ${x} ${(row + 1) * drop - 7}`;
  });
  const [width, floor] = [buckets.length * gap, bounces.length * drop];
  const bucket = (cell, place) =>
    svg(
      "g.bucket",
      {
        class: cell.marked && "marked",
        transform: `translate(${(place - bounces.length / 2) * gap} ${floor + 24})`,
      },
      svg("rect", { x: -14, y: -23, width: 28, height: 54, rx: 4 }),
      // Upright, a pay can be half as large again, and still fit the narrowest bucket.
      svg("text", { transform: "translate(0 4) rotate(-90) scale(1.45)" }, cell.caption),
    );
  const label = `${grid.label}: ${[...bounces, buckets.find((cell) => cell.marked)].map((cell) => cell.label).join(", ")}`;
  return svg(
    "svg.pegs",
    {
      viewBox: `${-width / 2} -18 ${width} ${floor + 76}`,
      role: "img",
      "aria-label": label,
      vars: { columns: buckets.length },
    },
    pegs,
    svg("path.fall", { d: `M0-16V-7${path.join("")}`, pathLength: 1, "data-enter": key }),
    svg("circle.ball", { cx: x, cy: floor - 6, r: 6 }),
    buckets.map(bucket),
  );
}
