// What has happened in a game: its rounds or moves, and what the wallet did about it.

import { h } from "../common/dom.js";
import { grouped } from "../common/format.js";
import { capitalized, panel, sentence } from "./parts.js";

export function drawRounds({ id, rounds = [] }) {
  const row = ({ nonce, title, result, commitment }) =>
    h(
      "li",
      h(
        "span.about",
        h("strong", title),
        h("span", capitalized(result)),
        h("span.mono.muted.commitment", commitment),
      ),
      h(
        "a",
        { href: `#/verify/${id}/${nonce}`, "data-key": nonce, "aria-label": `Verify ${title}` },
        "Verify",
      ),
    );
  return rounds.length > 0 && panel("Rounds", h("ol.record.rounds", rounds.map(row)));
}

export function drawMoves({ moves = [] }) {
  const row = ({ seq, mine, text, mark }) =>
    h(
      "li",
      h("span.muted.number", seq),
      h("span.about", mine ? "You" : "Opponent", mark && h("small.muted", capitalized(mark))),
      h("strong.mono", text),
    );
  return (
    moves.length > 0 &&
    panel("Moves", h("ol.record", { tabindex: 0, "data-key": "moves" }, moves.map(row)))
  );
}

export function drawNews({ news = [] }) {
  const row = ({ height, text }) =>
    h(
      "li",
      h("span.about", h("span", sentence(text))),
      h("span.muted.number", `block ${grouped(height)}`),
    );
  return (
    news.length > 0 &&
    panel(
      "From the wallet",
      h("ol.record", { tabindex: 0, "data-key": "news" }, news.toReversed().map(row)),
    )
  );
}
