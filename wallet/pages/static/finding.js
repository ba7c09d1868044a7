// What the verifier found: for one round its picture and working, and for a file its rows.

import { h } from "../common/dom.js";
import { printable } from "../common/format.js";
import { drawScene } from "../common/scene.js";
import { capitalized, drawCheck, panel } from "./parts.js";

const TONES = { verified: "good", mismatch: "bad", unchecked: "warn", unreadable: "warn" };

export function drawFinding({
  verdict,
  summary,
  warnings,
  checks,
  scene,
  rules,
  steps,
  earlier,
  rows,
  game,
}) {
  return [
    h(
      "section.notice.verdict",
      { "aria-label": "Verdict", class: TONES[verdict] },
      h("h2", capitalized(verdict)),
      !checks?.some(({ text }) => text === summary) && h("p", printable(summary)),
      checks &&
        h(
          "ul",
          checks.map((check) => drawCheck(check, "bad")),
        ),
      game && drawPlayers(game),
    ),
    warnings.map((warning) => h("p.notice.warn", printable(warning))),
    scene && drawScene(scene),
    earlier?.length > 0 &&
      panel("Earlier rounds", table(["Back", "Result", "Hash"], earlier.map(earlierCells))),
    steps && drawWorking(rules, steps),
    rows?.length > 0 && panel("Rounds", table(["No.", "Finding"], rows.map(rowCells))),
  ];
}

/** Anyone can sign a sound game between keys of their own, so the verdict is worth these names. */
function drawPlayers({ id, title, players, ending }) {
  return [
    h("p", `Game ${id}, ${title}. See that these are the players you expect:`),
    players.map((player, seat) => h("p", `Seat ${seat}: `, h("code.player", player))),
    ending.map((sentence) => h("p", sentence)),
  ];
}

function drawWorking(rules, steps) {
  return panel(
    "The working",
    rules.map((rule) => h("p.muted.rules", printable(rule))),
    table(
      ["Cursor", "u", "Gives"],
      steps.map(({ cursor, u, outcome }) => [cursor, h("code", u.toFixed(10)), outcome]),
    ),
    h(
      "details",
      h("summary", "Repeat it without mano"),
      h("pre.mono", { tabindex: 0 }, steps.map(({ command }) => command).join("\n")),
    ),
  );
}

function earlierCells({ back, result, hash }) {
  return [back, result, h("code", hash)];
}

function rowCells({ number, verdict, text }) {
  const badge = h("span.badge", { class: TONES[verdict] }, capitalized(verdict));
  return [number, [badge, " ", printable(text)]];
}

function table(headings, rows) {
  return h(
    "div.scrolls.long",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );
}
