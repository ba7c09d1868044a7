// A list as a table, which at a phone's width may be a card for each row.

import { h } from "./dom.js";

const MOST_NARROW_COLUMNS = 3;

/** Each column is its title, what it shows of an item, and optionally its classes. */
export function table(items, columns, whenEmpty) {
  if (!items.length) return h("p.empty", whenEmpty);
  const narrow = columns.filter(([, , look]) => !look?.includes("wide-only"));
  const head = ([title, , look]) => h("th", { scope: "col", class: look }, title);
  const row = (item) =>
    h(
      "tr",
      columns.map(([title, show, look]) => h("td", { class: look, "data-title": title }, show(item))),
    );
  return h(
    "div.scrolls",
    h(
      "table",
      { class: narrow.length > MOST_NARROW_COLUMNS && "folds" },
      h("thead", h("tr", columns.map(head))),
      h("tbody", items.map(row)),
    ),
  );
}

export function twoLines(first, second) {
  return [first, second && h("div.aside", second)];
}
