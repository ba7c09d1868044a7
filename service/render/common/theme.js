// Light or dark: the system's choice until the reader makes one.

import { h, svg } from "./dom.js";

const root = document.documentElement;
const chosen = remembered();
if (chosen) root.dataset.theme = chosen;

export function themeButton() {
  const halfMoon = svg(
    "svg",
    { viewBox: "0 0 20 20", "aria-hidden": true },
    svg("circle", {
      cx: 10,
      cy: 10,
      r: 7,
      fill: "none",
      stroke: "currentColor",
      "stroke-width": 2,
    }),
    svg("path", { d: "M10 3a7 7 0 0 1 0 14z", fill: "currentColor" }),
  );
  const label = "Switch between light and dark";
  return h(
    "button.icon",
    { type: "button", "aria-label": label, title: label, onclick: flip },
    halfMoon,
  );
}

function flip() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  remembered(root.dataset.theme);
}

function remembered(theme) {
  try {
    if (theme) localStorage.setItem("theme", theme);
    return localStorage.getItem("theme");
  } catch {
    // The reader has turned storage off, so the choice lasts as long as the page.
    return null;
  }
}
