// A form's controls. They only type a move: whether it is legal is for the wallet to say.
//
// They are in no <form>, where Enter in any field would sign. Only the button does that.

import { h, redraw } from "../common/dom.js";
import { grouped } from "../common/format.js";
import { drawAmount, drawSelection, drawSpots } from "./fields.js";
import { capitalized, errands, field, slot } from "./parts.js";
import { released } from "./presses.js";
import { ask, stored } from "./wallet.js";

const STAKE = "stake";

// What was last chosen at each table, and the last slip that was placed there.
const lastValues = new Map();
const lastSlips = new Map();
let seedText = stored("client seed");

/** `round` has the `proof` with the house's commitment, and the wallet's `seed_text`. */
export function drawForm(description, round, onMove) {
  const { label, template, prefix, fields, help } = description;
  const isBet = fields.some(({ name }) => name === STAKE);
  const values = lastValues.get(label) ?? {};
  if (isBet) lastValues.set(label, values);

  const element = h("div.stack");
  const play = h(
    "button.primary.plays",
    { type: "button", "data-key": "play", onclick: submit },
    isBet ? "Place the bet" : label,
  );
  const hindrance = h("p.muted.hindrance", { "aria-live": "polite" });
  const slip = description.most_parts > 1 && drawSlip(description, values, review);
  const seed = isBet ? drawSeedText(round.seed_text, review) : null;
  const pays = isBet && drawPays(label, values, (narrowed) => narrowed.forEach(offer));
  const controls = new Map(fields.map(({ name }) => [name, h("div")]));
  const fills = new Map([...controls].map(([name, place]) => [name, slot(place, drawField)]));

  function offer(one) {
    fills.get(one.name)(one);
  }

  function drawField(one) {
    const changed = (value) => {
      const isNew = values[one.name] !== value;
      values[one.name] = value;
      if (pays && isNew && one.name !== STAKE) pays.refresh();
      // A field that is being drawn is not yet in the page to be looked at.
      queueMicrotask(review);
    };
    if (one.kind === "amount") return drawAmount(one, values[one.name], changed, one.name === STAKE);
    return slip ? h("div.stack", slip.element) : drawSelection(one, values[one.name], changed);
  }

  function review() {
    const wrong = element.querySelector('[type="number"]:invalid');
    const empty = fields.find((one) => one.rows && one.least > 0 && !values[one.name]);
    const reason =
      (wrong && describeBounds(wrong)) ||
      (slip ? slip.fault() : empty && `Choose your ${empty.label.toLowerCase()}.`) ||
      seed?.fault();
    play.disabled = Boolean(reason);
    hindrance.textContent = reason || "";
  }

  function submit() {
    const filled = (part) => template.replace(/\{(\w+)\}/g, (_, name) => part[name]);
    const parts = slip ? slip.place() : [values];
    onMove(prefix + parts.map(filled).join(", "), seed ? { seed_text: seed.text() } : {});
  }

  fields.forEach(offer);
  if (pays) pays.refresh();
  redraw(
    element,
    help && h("p.muted.rules", help),
    [...controls.values()],
    isBet && drawCommitment(round.proof),
    h("div", play, hindrance),
    isBet && h("div.extras", pays.element, seed.element),
  );
  return element;
}

function describeBounds({ ariaLabel, min, max, step }) {
  const [least, most] = [min, max].map((bound) => Number(bound).toLocaleString("en-US"));
  return `${ariaLabel}: ${least} to ${most}, in steps of ${step}.`;
}

function drawCommitment({ commitment }) {
  return h(
    "p.sealed",
    { role: "group", "aria-label": "Commitment" },
    h("span.muted", "The house has sealed its seed for this bet:"),
    h("code", commitment),
  );
}

/** Several stakes in one bet: choosing a spot puts the stake on it, and again adds to it. */
function drawSlip({ label, fields, most_parts }, values, changed) {
  const selection = fields.find(({ kind }) => kind === "selection");
  const stakes = fields.find(({ name }) => name === STAKE);
  const [least, most] = [Number(stakes.default), Number(stakes.most)];
  const sum = (slip) => [...slip.values()].reduce((total, chips) => total + chips, 0);
  const list = h("div.slip", { "aria-live": "polite" });
  const layout = drawSpots(selection, add);
  let spots = new Map();

  function add(spot) {
    const chips = Number(values[STAKE]);
    if (!(chips > 0) || chips % stakes.step) return show();
    if (sum(spots) + chips > most) return show(`You can stake ${grouped(most)} in all.`);
    if (!spots.has(spot) && spots.size === most_parts)
      return show(`A bet covers at most ${most_parts} spots.`);
    spots.set(spot, (spots.get(spot) ?? 0) + chips);
    show();
  }

  function button(text, slip, name = text) {
    const onclick = () => {
      spots = new Map(slip);
      show();
      layout.focus();
    };
    return h("button.small", { type: "button", "aria-label": name, onclick }, text);
  }

  function show(refusal) {
    const stake = ([spot, chips]) => {
      const text = `${grouped(chips)} on ${spot}`;
      const others = [...spots].filter(([other]) => other !== spot);
      return button(`${text} ×`, others, `Take back ${text}`);
    };
    const last = lastSlips.get(label);
    layout.show(spots);
    redraw(
      list,
      [...spots].map(stake),
      spots.size
        ? h("p.row.apart", h("strong", `${grouped(sum(spots))} in all`), button("Clear", []))
        : last && sum(last) <= most && button("Repeat the last bet", last),
      refusal && h("p.notice.warn", refusal),
    );
    queueMicrotask(changed);
  }

  show();
  return {
    element: [layout.element, list],
    fault() {
      if (!spots.size) return "Choose a spot to put the stake on it.";
      return sum(spots) < least && `The minimum bet is ${grouped(least)}.`;
    },
    place() {
      lastSlips.set(label, new Map(spots));
      return [...spots].map(([spot, chips]) => ({ [STAKE]: chips, [selection.name]: spot }));
    },
  };
}

/** The wallet also says what each field can be beside the others, which goes to `onFields`. */
function drawPays(table, values, onFields) {
  const { refusal, attempt } = errands();
  const body = h("div");
  const element = h("details", { "data-key": "pays" }, h("summary", "Pays"), refusal, body);
  const row = (tag) => (texts) =>
    h(
      "tr",
      texts.map((text, place) => h(tag, { class: place > 0 && "number" }, capitalized(text))),
    );
  let asked = 0;

  async function load(number) {
    const { pays, returns, fields } = await ask("/pays", { table, values });
    await released();
    if (number !== asked) return;
    const [headings, ...rows] = pays;
    redraw(
      body,
      h("table", h("thead", row("th")(headings)), h("tbody", rows.map(row("td")))),
      h("p.muted", `Pays include the stake, and stop at the house's chips. Returns ${returns}.`),
    );
    onFields(fields);
  }

  function refresh() {
    const number = (asked += 1);
    // Changes that come together are asked about once.
    setTimeout(() => number === asked && attempt(() => load(number), number));
  }
  return { element, refresh };
}

function drawSeedText({ text, most_bytes }, changed) {
  const input = h("input", { value: seedText ?? text, spellcheck: "false", oninput });
  const summary = h("summary");
  const size = () => new TextEncoder().encode(input.value).length;
  const name = () => redraw(summary, "Client seed", input.value && h("code", ` ${input.value}-…`));

  function oninput() {
    stored("client seed", (seedText = input.value));
    name();
    changed();
  }

  name();
  const hint = `Up to ${most_bytes} bytes. Fresh random digits are always added. Your opponent sees it.`;
  return {
    element: h("details", { "data-key": "seed" }, summary, field("Start it with", input, hint)),
    text: () => input.value,
    fault: () =>
      size() > most_bytes && `The client seed has ${size()} bytes, and ${most_bytes} fit.`,
  };
}
