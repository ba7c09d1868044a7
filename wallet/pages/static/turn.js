// The move that the player is making: its draft, the hands on its boards, and sending it.

import { h } from "../common/dom.js";
import { Hand } from "../common/hand.js";
import { confirmed } from "./parts.js";
import { released } from "./presses.js";
import { ask } from "./wallet.js";

const SENDING = { text: "Sending your move", tone: "muted" };

/** `onChange()` is called when `picture()` has changed without a new view. */
export function turnAt(id, attempt, onChange) {
  const hands = new Map();
  let game = {};
  let draft = null;
  /** From a move's sending to the view that shows it, the picture is of a position that is past. */
  let sent = null;
  let queue = Promise.resolve();

  function see(view) {
    const isOver = view.seq !== game.seq || !view.prompt;
    if (isOver) draft = null;
    if (isOver || sent?.signed) sent = null;
    game = view;
  }

  function picture() {
    const { prompt, headline } = { ...game, ...draft };
    // On a phone the buttons beside a board are out of view, so the headline tells of a draw.
    const saysMore = prompt?.steps.length > 0 && prompt.question.startsWith(headline.text);
    const text = saysMore ? prompt.question : headline?.text;
    return { ...game, ...draft, headline: sent ? SENDING : headline && { ...headline, text } };
  }

  const waits = () => Boolean(sent) || !game.prompt;

  /** A quick player is ahead of the picture, so what they do waits for the draft before it. */
  function inOrder(work) {
    const { seq } = game;
    return (queue = queue.then(() => game.seq === seq && work()).catch(reportError));
  }

  /** Gives the caution, if the wallet has one in place of a signature. */
  async function send(body) {
    const mine = (sent = { signed: false });
    onChange();
    try {
      const { caution } = await ask(`/games/${id}/moves`, body);
      mine.signed = !caution;
      return caution;
    } finally {
      if (!mine.signed && sent === mine) sent = null;
      onChange();
    }
  }

  function move(text, more) {
    if (waits()) return;
    // `seq` is that of the picture acted on, so that the wallet can refuse a move from a stale one.
    const body = { move: text, seq: game.seq + 1, ...more };
    attempt(async () => {
      const caution = await send(body);
      const question = { title: "Before you sign", yes: "Go ahead" };
      if (caution && (await confirmed(question, h("p", caution)))) await send({ ...body, heeded: caution });
    }, body.seq);
  }

  function take({ text, final }) {
    if (final || waits()) return move(text);
    const seq = game.seq + 1;
    return attempt(async () => {
      const drafted = await ask(`/games/${id}/drafts`, { draft: text, seq });
      await released();
      if (drafted.seq === game.seq && game.prompt) draft = drafted;
      onChange();
    }, seq);
  }

  /** A button means what it says in the picture that is current, but signs only what was shown. */
  function press({ label, text, final }) {
    return inOrder(() => {
      const step = picture().prompt?.steps.find((one) => one.label === label);
      return step && (!final || step.text === text) && take(step);
    });
  }

  function handOn(board) {
    if (!hands.has(board)) hands.set(board, new Hand({ inOrder, waits, take }));
    return hands.get(board);
  }

  return { see, picture, move, press, handOn, type: (text) => inOrder(() => move(text)) };
}
