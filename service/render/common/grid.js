// Grids of cells: boards, tiles, reels and balls. One tab stop each, and arrow keys inside.

import { h } from "./dom.js";
import { drawSymbol } from "./symbols.js";

// These stay focusable on the opponent's turn too, or the keyboard would lose its place.
const PLAYED_ON = new Set(["marks", "discs", "stones", "tiles"]);
const STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

export function drawGrid(grid, key, onMove) {
  const playedOn = PLAYED_ON.has(grid.look);
  const sided = grid.row_labels.length > 0;
  const cell = (one, place) => drawCell(one, grid.look, `${key} ${place}`, playedOn, onMove);
  const heading = (role, text) => h("span.grid-label", { role }, text);
  const row = (...cells) => h("div.grid-row", { role: "row" }, cells);
  const element = h(
    "div.grid",
    {
      role: playedOn ? "grid" : "table",
      "aria-label": grid.label,
      class: `look-${grid.look} ${sided ? "sided" : ""}`,
      vars: {
        columns: Math.max(...grid.rows.map((cells) => cells.length)),
        rows: grid.rows.length,
      },
    },
    grid.column_labels.length > 0 &&
      row(
        sided && heading("none"),
        grid.column_labels.map((text) => heading("columnheader", text)),
      ),
    grid.rows.map((cells, y) =>
      row(
        sided && heading("rowheader", grid.row_labels[y]),
        cells.map((one, x) => cell(one, `${y} ${x}`)),
      ),
    ),
  );
  if (playedOn)
    arrowKeys(
      element,
      [...element.children].map((one) => [...one.querySelectorAll(".cell")]),
    );
  return h("div.grid-frame", { "data-key": key }, element);
}

/** Make rows of elements one tab stop, in which the arrow keys, Home and End move the focus. */
export function arrowKeys(container, rowsOfElements) {
  const rows = rowsOfElements.filter((row) => row.length);
  const all = rows.flat();
  const stopAt = (chosen) => {
    for (const one of all) one.tabIndex = one === chosen ? 0 : -1;
  };
  const within = (list, index) => list[Math.max(0, Math.min(list.length - 1, index))];
  stopAt(all.find((one) => one.dataset.move) ?? all[0]);
  container.addEventListener("focusin", ({ target }) => all.includes(target) && stopAt(target));
  container.addEventListener("keydown", (event) => {
    const y = rows.findIndex((row) => row.includes(event.target));
    if (y < 0 || !(event.key in STEPS) || event.altKey || event.metaKey) return;
    const [down, across] = STEPS[event.key];
    event.preventDefault();
    within(within(rows, y + down), rows[y].indexOf(event.target) + across).focus();
  });
}

function drawCell(cell, look, key, playedOn, onMove) {
  const playable = Boolean(onMove) && cell.move !== null;
  const choose = (event) => {
    event.preventDefault();
    if (playable && !event.repeat) onMove(cell.move);
  };
  const symbol = drawSymbol(cell.text);
  const blank = cell.text === "·";
  return h(
    "div.cell",
    {
      role: playedOn ? "gridcell" : "cell",
      "aria-label": cell.marked ? `${cell.label}, marked` : cell.label,
      "aria-disabled": playedOn && !playable,
      class: `tone-${cell.tone} ${cell.marked ? "marked" : ""} ${blank ? "blank" : ""}`,
      "data-key": key,
      "data-move": playable && cell.move,
      onclick: playable && choose,
      onkeydown: playedOn && ((event) => ["Enter", " "].includes(event.key) && choose(event)),
    },
    h(
      "span.face",
      {
        "aria-hidden": true,
        "data-enter": !blank && `${key} ${cell.text}`,
        vars: { letters: cell.text.length },
      },
      symbol,
      !blank && (!symbol || look === "reels") && h("span", cell.text),
    ),
  );
}
