// The controls for a prompt: its forms, or its steps beside a board, or a button for each choice.

import { h, redraw } from "../common/dom.js";
import { grouped } from "../common/format.js";
import { drawForm } from "./betting.js";
import { capitalized, field, form } from "./parts.js";

let lastForm = null;
let typing = false;

/** Gives what draws a turn's controls. Its field outlasts a redraw, with what was typed in it. */
export function controlsFor(turn) {
  const input = h("input", {
    name: "text",
    "aria-label": "Move",
    "data-key": "typed move",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    required: true,
  });
  let typedAt;
  return ({ seq, scene, prompt }) => {
    if (seq !== typedAt) [input.value, typedAt] = ["", seq];
    return prompt && drawControls(scene, prompt, turn, input);
  };
}

function drawControls(scene, prompt, turn, input) {
  const proof = scene.pieces.findLast(({ kind }) => kind === "proof");
  return h(
    "section.panel",
    { "aria-label": "Controls" },
    h("h2", { tabindex: -1 }, prompt.question),
    // Finished rounds come first in the scene, and can push its stacks out of view.
    scene.pieces.filter(({ kind }) => kind === "heading").length > 1 && drawStacks(scene),
    prompt.forms.length
      ? drawForms(prompt.forms, { seed_text: turn.picture().seed_text, proof }, turn.move)
      : scene.pieces.some(({ kind }) => kind === "board")
        ? drawSteps(prompt, scene, turn, input)
        : drawChoices(prompt.choices, scene, turn.move),
  );
}

function drawSteps({ steps, help }, scene, turn, input) {
  const button = (step) =>
    h(
      "button",
      {
        type: "button",
        class: step.final && "primary plays",
        "data-key": step.label,
        onclick: () => turn.press(step),
      },
      step.label,
    );
  const places = scene.pieces.flatMap((piece) => piece.rows?.flat() ?? []);
  const signs = (step) => step.final;
  const isNeeded = steps.some(signs) && !places.some((place) => place.steps.some(signs));
  const hint = howToMove(places);
  return [
    steps.length > 0 && h("div.choices", { class: isNeeded && "needed" }, steps.map(button)),
    hint && h("p.muted", hint),
    h(
      "details",
      { open: typing, ontoggle: ({ target }) => (typing = target.open) },
      h("summary", { "data-key": "type it" }, "Type it"),
      form(
        {},
        ({ text }) => turn.type(text),
        h("div.joined", input, h("button.plays", { "data-key": "send" }, "Send")),
        h("small.muted", help),
      ),
    ),
  ];
}

function howToMove(places) {
  const any = (test) => places.some((place) => place.steps.some((step) => test(step, place)));
  if (any((step, place) => step.to === place.name && place.group))
    return "Drag a piece, or tap it and then a place. Tap it twice to turn it.";
  if (any((step) => step.to)) return "Drag a piece, or tap it and then a place.";
  return any(() => true) ? "Tap a place, or use the arrow keys and Enter." : null;
}

function drawStacks(scene) {
  const { stacks = [] } = scene.pieces.findLast(({ kind }) => kind === "stacks") ?? {};
  const stack = ({ label, chips }) =>
    h("span", h("span.label", label), " ", h("strong", grouped(chips)));
  return h("p.row.apart", stacks.map(stack));
}

function drawChoices(choices, scene, onMove) {
  const cells = scene.pieces.flatMap((piece) => piece.rows?.flat() ?? []);
  const onBoard = new Set(cells.map((cell) => cell.move));
  const others = choices.filter((choice) => !onBoard.has(choice));
  const button = (choice) =>
    h(
      "button.primary.plays",
      { type: "button", "data-key": choice, onclick: () => onMove(choice) },
      capitalized(choice),
    );
  return [
    others.length < choices.length &&
      h("p.muted", "Choose a cell: click it, or use the arrow keys and Enter."),
    others.length > 0 && h("div.choices", others.map(button)),
  ];
}

function drawForms(forms, round, onMove) {
  if (forms.length === 1) return drawForm(forms[0], round, onMove);
  const chosen = h("div");
  const choose = (label) => {
    const found = forms.find((one) => one.label === label) ?? forms[0];
    lastForm = found.label;
    redraw(chosen, drawForm(found, round, onMove));
  };
  choose(lastForm);
  const option = ({ label }) =>
    h("option", { value: label, selected: label === lastForm }, capitalized(label));
  return [
    field(
      "Table",
      h("select", { onchange: ({ target }) => choose(target.value) }, forms.map(option)),
    ),
    chosen,
  ];
}
