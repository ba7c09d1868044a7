// The figures that stand on a board. A figure is a shape and its qualities, as in `king white`.
// Those with no outline here are drawn by the style sheet alone.

import { h, svg } from "./dom.js";

const ball = (x, y, r) => `M${x} ${y - r}a${r} ${r} 0 1 0 .01 0z`;
const band = (y, half) =>
  `M${50 - half} ${y}h${2 * half}a3.5 3.5 0 0 1 0 7h${-2 * half}a3.5 3.5 0 0 1 0-7z`;
const foot = (half) => `M${50 - half} 88v-4q0-8 8-8h${2 * half - 16}q8 0 8 8v4z`;

// Each is its parts from back to front, and then the lines that are engraved on them.
const OUTLINES = {
  pawn: [["M36 77q8-9 8-26h12q0 17 8 26z", ball(50, 34, 12), band(45, 10), foot(22)]],
  rook: [
    [
      "M33 77l4-38h26l4 38z",
      "M28 16h10v8h7v-8h10v8h7v-8h10v17l-8 8H36l-8-8z",
      band(70, 17),
      foot(26),
    ],
    "M35 33h30",
  ],
  knight: [
    [
      "M32 77c0-12 7-17 14-24 2-2 3-5 2-8-4 4-9 6-13 8-3 2-4 6-9 6s-10-4-9-9c1-4 7-10 10-17 2-5 6-9 11-11l1-11 9 8c18 1 28 20 24 58z",
      foot(26),
    ],
    `${ball(37, 34, 1.2)}M24 50l1-1M54 28c8 7 11 21 11 40`,
  ],
  bishop: [
    [
      "M36 77q7-6 7-16h14q0 10 7 16z",
      "M50 18c10 8 17 17 17 27 0 6-3 10-7 12H40c-4-2-7-6-7-12 0-10 7-19 17-27z",
      ball(50, 14, 4.5),
      band(56, 12),
      foot(25),
    ],
    "M56 33l-7 12",
  ],
  queen: [
    [
      "M32 70 17 31l18 19-2-29 13 26 4-31 4 31 13-26-2 29 18-19-15 39z",
      ...[
        ball(16, 29, 4.5),
        ball(32, 19, 4.5),
        ball(50, 14, 4.5),
        ball(68, 19, 4.5),
        ball(84, 29, 4.5),
      ],
      band(69, 18),
      foot(27),
    ],
    "M36 62q14-5 28 0",
  ],
  king: [
    [
      "M47 7h6v6h6v6h-6v11h-6V19h-6v-6h6z",
      "M32 70c-5-9-15-14-15-25 0-8 6-12 14-12s15 5 19 13c4-8 11-13 19-13s14 4 14 12c0 11-10 16-15 25z",
      "M50 26c5 0 8 4 8 9 0 6-5 11-8 19-3-8-8-13-8-19 0-5 3-9 8-9z",
      band(69, 18),
      foot(27),
    ],
    "M36 62q14-5 28 0",
  ],
  crowned: [["M31 65 26 38l14 11 10-18 10 18 14-11-5 27z"]],
  anchor: [
    [],
    `${ball(50, 20, 8)}M50 28v58M35 41h30M19 58q4 28 31 28t31-28M13 66l6-9 10 5M87 66l-6-9-10 5`,
  ],
};

export function drawToken(figure, attributes = {}) {
  const words = figure.split(" ");
  const outlined = words.find((word) => Object.hasOwn(OUTLINES, word));
  const about = { "data-is": figure, "aria-hidden": true, ...attributes };
  return h(
    "span.token",
    about,
    outlined && svg("svg", { viewBox: "0 0 100 100" }, outline(outlined)),
  );
}

/** The paths of a shape, in a square of 100 units. */
export function outline(shape) {
  const [parts, engraved] = OUTLINES[shape];
  return [parts.map((d) => svg("path", { d })), engraved && svg("path.engraved", { d: engraved })];
}
