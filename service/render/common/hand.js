// Moving the figures of a board: by tapping one and then its target, by dragging, or by keyboard.

import { h } from "./dom.js";
import { drawToken } from "./tokens.js";

const DRAG_PIXELS = 6;
const SETTLE_MS = 400;

/**
 * A player's hand on one board. It knows places by name, so what it holds outlasts a redraw.
 *
 * `turn.inOrder(work)` runs work once the picture shows all that was done before, and
 * `turn.take(step)` makes a step. While `turn.waits()`, a figure can be picked up but not put down:
 * no move is made in a position that the player has not seen.
 */
export class Hand {
  #turn;
  #frame;
  #places;
  #fixed;
  #held;
  #chooser;
  /** The target to which the held figure has several steps, until one of them is chosen. */
  #aim;

  constructor(turn) {
    this.#turn = turn;
  }

  /** Go on in a new drawing. `elements` has the element of each place, and `fixed` must be moved. */
  reach(frame, elements, fixed) {
    const named = [...elements].filter(([place]) => place.label);
    this.#places = new Map(named.map(([place, element]) => [place.name, { ...place, element }]));
    [this.#frame, this.#fixed] = [frame, fixed];
    for (const place of this.#places.values()) this.#listen(place);
    this.#hold(this.#held, this.#aim);
  }

  #listen({ name, steps: [step], element }) {
    const on = (event, listener) => element.addEventListener(event, listener);
    const later = (work) => this.#turn.inOrder(work);
    element.classList.toggle("movable", this.#isMovable(name));
    if (step) element.dataset.move = step.text;
    if (step && !step.to) element.append(drawToken(step.figure, { class: "ghost" }));
    on("click", () => later(() => this.#tap(name)));
    on("pointerdown", (event) => event.isPrimary && event.button === 0 && this.#drag(event, name));
    on("keydown", (event) => {
      if (event.key === "Escape") later(() => this.#hold(null));
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      if (!event.repeat) later(() => this.#tap(name));
    });
  }

  #stepsFrom(name) {
    return this.#turn.waits() ? [] : (this.#places.get(name)?.steps ?? []);
  }

  #stepsTo(name) {
    return this.#stepsFrom(this.#held).filter((step) => name && step.to === name);
  }

  #isMovable(name) {
    return this.#stepsFrom(name).some((step) => step.to);
  }

  #canHold(name) {
    return this.#turn.waits() ? Boolean(this.#places.get(name)?.figure) : this.#isMovable(name);
  }

  /** The places that the figure on this one covers. */
  #under(name) {
    const group = this.#places.get(name)?.group;
    return [...this.#places.values()].filter((one) => one.name === name || (group && one.group === group));
  }

  #hold(wanted, aim) {
    this.#held = this.#fixed || (this.#canHold(wanted) ? wanted : null);
    const lifted = this.#under(this.#held);
    for (const place of this.#places.values()) {
      const { name, steps, element } = place;
      const isTarget = this.#stepsTo(name).length > 0;
      element.classList.toggle("held", lifted.includes(place));
      element.classList.toggle("target", isTarget);
      element.ariaSelected = lifted.includes(place);
      element.ariaDisabled = !isTarget && !steps.length && !this.#canHold(name);
      element.ariaDescription = isTarget ? "can be moved to" : null;
    }
    const steps = this.#stepsTo(aim);
    const choose = (step) => {
      this.#places.get(aim).element.focus({ preventScroll: true });
      this.#turn.inOrder(() => this.#take(this.#stepsTo(aim).find(({ label }) => label === step?.label)));
    };
    this.#chooser?.remove();
    this.#aim = steps.length > 1 ? aim : null;
    if (this.#aim) this.#frame.append((this.#chooser = drawChooser(steps, choose)));
  }

  #take(step) {
    this.#hold(null);
    return step && this.#turn.take(step);
  }

  #putDown(target) {
    const steps = this.#stepsTo(target);
    if (steps.length === 1) return this.#take(steps[0]);
    this.#hold(this.#held, target);
    this.#chooser.firstChild.focus({ preventScroll: true });
  }

  #tap(name) {
    if (this.#stepsTo(name).length) return this.#putDown(name);
    if (this.#canHold(name)) return this.#hold(name === this.#held ? null : name);
    if (!this.#turn.waits()) return this.#take(this.#stepsFrom(name)[0]);
  }

  #drag(start, origin) {
    const ended = new AbortController();
    const on = (name, listener) => addEventListener(name, listener, { signal: ended.signal });
    const isFar = ({ clientX, clientY }) =>
      Math.hypot(clientX - start.clientX, clientY - start.clientY) >= DRAG_PIXELS;
    let carried = [];
    const carry = (x, y) =>
      carried.forEach((token) => {
        token.classList.toggle("carried", x !== undefined);
        token.style.translate = x === undefined ? "" : `${x}px ${y}px`;
      });
    on("pointermove", (event) => {
      if (!carried[0]?.isConnected) {
        if (!isFar(event) || !this.#isMovable(origin)) return;
        // From here on the click goes to the frame, and is no tap on a place.
        this.#frame.setPointerCapture(start.pointerId);
        this.#turn.inOrder(() => this.#hold(origin));
        carried = this.#under(origin).map(({ element }) => element.lastElementChild);
      }
      carry(event.clientX - start.clientX, event.clientY - start.clientY);
    });
    on("pointercancel", () => {
      ended.abort();
      carry();
    });
    on("pointerup", async (event) => {
      ended.abort();
      const beneath = document.elementFromPoint(event.clientX, event.clientY);
      const target = [...this.#places.values()].find(({ element }) => element.contains(beneath))?.name;
      if (target === origin || !isFar(event)) return carry();
      await this.#turn.inOrder(() => {
        if (this.#canHold(origin)) this.#hold(origin);
        if (this.#held === origin && this.#stepsTo(target).length) return this.#putDown(target);
        carry();
      });
      // The next picture replaces the figure. If the step was refused, none comes.
      setTimeout(carry, SETTLE_MS);
    });
  }
}

/** `choose` is given one of the steps, or nothing if the player thinks better of it. */
function drawChooser(steps, choose) {
  const option = (step) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": step.label,
        title: step.label,
        "data-key": `choice ${step.label}`,
        onclick: () => choose(step),
      },
      drawToken(step.figure),
    );
  return h(
    "div.chooser",
    {
      role: "group",
      "aria-label": "Choose a piece",
      onclick: ({ target, currentTarget }) => target === currentTarget && choose(),
      onkeydown: ({ key }) => key === "Escape" && choose(),
    },
    steps.map(option),
  );
}
