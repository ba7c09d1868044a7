// Buttons and a slider that step through a game.

import { h } from "./dom.js";

/**
 * `load(seq)` shows a step. One runs at a time, always for the latest wish, so that a dragged
 * slider queues nothing. `onWish` hears each wish at once.
 */
export function stepControls(length, wanted, noun, load, onWish = () => {}) {
  let loading = false;
  const slider = h("input", {
    type: "range",
    max: length,
    value: wanted,
    "aria-label": noun,
    "data-key": "slider",
    oninput: () => go(slider.valueAsNumber),
  });
  const button = (label, text, target) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": label,
        title: label,
        "data-key": label,
        onclick: () => go(target()),
      },
      text,
    );

  async function go(seq) {
    slider.value = wanted = Math.max(0, Math.min(length, seq));
    onWish(wanted);
    if (loading) return;
    loading = true;
    try {
      for (let loaded; loaded !== wanted; ) await load((loaded = wanted));
    } finally {
      loading = false;
    }
  }

  return (
    length > 0 &&
    h(
      "div.stepper",
      button("First", "«", () => 0),
      button("Back", "‹", () => wanted - 1),
      slider,
      button("Forward", "›", () => wanted + 1),
      button("Last", "»", () => length),
    )
  );
}
