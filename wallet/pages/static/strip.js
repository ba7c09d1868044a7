// The head of a game's page. Whose turn it is, who has my last move and the clock stay in view.

import { h } from "../common/dom.js";
import { drawPlayer } from "./names.js";
import { drawCheck, sentence } from "./parts.js";

export function drawTerms({ id, stake, prize, channel, window }) {
  if (!stake) return null;
  return [
    `${stake} each · a win pays ${prize}`,
    window && ` · window of ${window}`,
    !channel && " · every move on chain",
    " · game ",
    h("span.mono", id),
  ];
}

export function drawOpponent({ opponent, opponent_name: name }, seat) {
  const onclick = () => seat.rename(opponent, name);
  return (
    opponent && [
      h("span", "Against ", drawPlayer(opponent, name)),
      h("button.small", { type: "button", "data-key": "rename", onclick }, "Rename"),
    ]
  );
}

export function drawTroubles({ troubles = [] }) {
  return troubles.map((text) => h("p.notice.warn", sentence(text)));
}

export function drawNotes({ notes = [] }) {
  return notes.length > 0 && h("p.notice", { role: "note" }, notes.join(" "));
}

export function drawStanding({ headline, next, whereabouts, clock }) {
  if (!headline) return null;
  return h(
    "section.standing",
    { "aria-label": "Where the game stands", class: headline.tone },
    h("div.turn", h("h2", headline.text), next && h("p", sentence(next))),
    whereabouts.length > 0 &&
      h(
        "div.whereabouts",
        h("span.label", "Your last move"),
        h(
          "ul",
          whereabouts.map((check) => drawCheck(check, "warn")),
        ),
      ),
    clock && drawClock(clock),
  );
}

function drawClock({ label, left, window: whole, blocks, time, against_me }) {
  return h(
    "div.clock",
    { class: against_me && "bad" },
    h("span.label", label),
    h("span", h("strong", `${blocks} left`), time && h("span.muted", ` · ${time}`)),
    h("span.gauge", { "aria-hidden": true, vars: { share: left / whole } }),
  );
}
