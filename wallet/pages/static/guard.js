// Keeps a press that was meant for something else from signing or spending.

const SETTLE_MS = 500;
const NEAR_PIXELS = 16;
/** These take no press until they have stood still and untouched for a moment. */
const GUARDED = ".plays, .look-tiles [data-move]";
/** The opponent can answer faster than a finger, so a double tap on these would be two moves. */
const SIGNING = `${GUARDED}, [data-move]:not(.movable), .chooser, dialog button`;

const tops = new WeakMap();
const unsettled = new Map();
let finger = null;

function unsettle(control) {
  clearTimeout(unsettled.get(control));
  control.ariaDisabled = true;
  const settle = () => {
    unsettled.delete(control);
    control.ariaDisabled = null;
  };
  unsettled.set(control, setTimeout(settle, SETTLE_MS));
}

/** Note where each guarded control is, and call `onMoved` with those that are new there. */
function survey(onMoved) {
  for (const control of document.querySelectorAll(GUARDED)) {
    const { top } = control.getBoundingClientRect();
    if (!(Math.abs(top - tops.get(control)) < 1)) onMoved?.(control);
    tops.set(control, top);
  }
}

new MutationObserver(() => survey(unsettle)).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ["open"],
});
// The player who scrolls sees where things go.
addEventListener("scroll", () => survey(), true);

/** Put a dialog above the place last pressed, if its button would otherwise be there. */
export function keepClear(dialog, button) {
  const { left, right, top, bottom } = button.getBoundingClientRect();
  const within = (least, at, most) => least - NEAR_PIXELS < at && at < most + NEAR_PIXELS;
  if (!finger || !within(left, finger.x, right) || !within(top, finger.y, bottom)) return;
  dialog.style.setProperty("--floor", `${finger.y - NEAR_PIXELS}px`);
  dialog.classList.add("raised");
  dialog.scrollTop = dialog.scrollHeight;
}

function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onPress({ clientX: x, clientY: y, pointerType }) {
  // Not every browser counts the taps of a double tap, as they all do a mouse's clicks.
  const isTouch = pointerType === "touch";
  const repeats = isTouch && finger?.isFresh && Math.hypot(x - finger.x, y - finger.y) < NEAR_PIXELS;
  const press = (finger = { x, y, repeats, isFresh: isTouch });
  setTimeout(() => (press.isFresh = false), SETTLE_MS);
}

function onClick(event) {
  // A key's click has no count, and goes to what has the focus, which nothing can slide under.
  if (!event.detail) return;
  const control = event.target.closest(GUARDED);
  if (unsettled.has(control)) {
    unsettle(control);
    ignore(event);
  } else if ((event.detail > 1 || finger?.repeats) && event.target.closest(SIGNING)) ignore(event);
}

function onKey(event) {
  if (event.repeat && event.key === "Enter" && event.target.closest(SIGNING)) ignore(event);
}

addEventListener("pointerdown", onPress, true);
addEventListener("click", onClick, true);
addEventListener("keydown", onKey, true);
