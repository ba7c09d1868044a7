// Drawings for the cells whose text names a thing. Any other text is shown as it is.

import { svg } from "./dom.js";

const RING = "M0-7a7 7 0 0 1 0 14A7 7 0 0 1 0-7z";
const STROKED = {
  X: "M-6.5-6.5 6.5 6.5M6.5-6.5-6.5 6.5",
  O: RING,
  "✗": "M-5.5-5.5 5.5 5.5M5.5-5.5-5.5 5.5",
  "✓": "M-7 .5-2.5 5 7-5",
  BOOM: "M0-4v-6M0 4v6M4 0h6M-4 0h-6M3-3l4-4M3 3l4 4M-3 3l-4 4M-3-3l-4-4M0 0h.01",
};
const FILLED = {
  WILD: "M-6-8H6l5 6L0 10-11-2zM-6.5-2.6v1.2h13v-1.2z",
  star: "M0-10.5 3-3.8 10.4-3 4.9 2 6.4 9.2 0 5.5-6.4 9.2-4.9 2-10.4-3-3-3.8z",
  moon: "M2-9.8A10 10 0 1 0 9.6 3 7.8 7.8 0 0 1 2-9.8z",
  drum: "M-8-6a8 3.5 0 0 1 16 0q3 6 0 12A8 3.5 0 0 1-8 6q-3-6 0-12zM-6-6A6 2 0 0 0 6-6 6 2 0 0 0-6-6z",
  fan: "M0 9-11-2a15 15 0 0 1 22 0zM-.6-5 0 5 .6-5zM-6.5-3-1.3 5.5-5.5-3.6zM5.5-3.6 1.3 5.5 6.5-3z",
  koi: "M-11 0Q-4-10 5-1.5L11-6 9 0l2 6-6-4.5Q-4 10-11 0zM-6-2.5a1.2 1.2 0 1 0 .01 0z",
  bell: "M0-10c5 0 6.5 4 6.5 8S8 4 9.5 6h-19C-8 4-6.5 2-6.5-2S-5-10 0-10zM-2.5 7.5h5a2.5 2.5 0 0 1-5 0z",
  leaf: "M9-9C10 4 3 10-6 7l-3 3-1-1 3-3C-10-3-4-10 9-9zM-5 4.5l.6.6L4-4z",
};

/** The drawing for a cell's text, or null. */
export function drawSymbol(text) {
  const [kind, shapes] = Object.hasOwn(STROKED, text) ? ["stroked", STROKED] : ["filled", FILLED];
  if (!Object.hasOwn(shapes, text)) return null;
  const attributes = { viewBox: "-12 -12 24 24", class: kind, "data-symbol": text };
  return svg("svg.symbol", attributes, svg("path", { d: shapes[text] }));
}
