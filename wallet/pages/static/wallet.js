// Talking to the wallet. The token is kept in this origin's storage, which other ports cannot read.

const RETRY_MILLISECONDS = 1000;
// A proxy may put the page under any path, and several wallets under one origin.
const API = new URL("../api", import.meta.url);
const TOKEN = `token for ${API.pathname}`;

let token = stored(TOKEN);

export function keepToken(given) {
  token = given;
  if (given) stored(TOKEN, given);
}

export function hasToken() {
  return /^[\w-]+$/.test(token ?? "");
}

/** What this browser keeps under a name, after putting any `value` there. */
export function stored(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(name, value);
    return localStorage.getItem(name);
  } catch {
    // Storage is turned off, so a reload takes the opening link again.
    return null;
  }
}

export class Refusal extends Error {
  constructor(message, reason) {
    super(message);
    this.reason = reason;
  }
}

/** GET a path under /api, or POST to it if there is a body. Throws a `Refusal`. */
export async function ask(path, body) {
  const headers = { Authorization: `Bearer ${token}` };
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  let reply;
  try {
    reply = await (await fetch(`${API}${path}`, { headers, cache: "no-store", ...sending })).json();
  } catch {
    throw new Refusal("the wallet did not answer", "no_wallet");
  }
  if (reply.success === false) throw new Refusal(reply.error, reply.reason);
  return reply;
}

/** Call `onView` with each new view, and `onLost` with a reason when they stop. Returns a stop. */
export function follow(path, onView, onLost) {
  let socket;
  let stopped = false;

  function connect() {
    socket = new WebSocket(`${API}${path}`.replace("http", "ws"), ["mano", token]);
    socket.onmessage = ({ data }) => (stopped ? socket.close() : onView(JSON.parse(data)));
    socket.onclose = () => setTimeout(reconnect, RETRY_MILLISECONDS);
  }

  // A websocket does not tell why it failed, and a request does.
  async function reconnect() {
    if (stopped) return;
    const refusal = await ask("/wallet").then(
      () => null,
      (error) => error,
    );
    if (stopped) return;
    if (!refusal) return connect();
    onLost(refusal.reason);
    if (refusal.reason !== "wrong_token") setTimeout(reconnect, RETRY_MILLISECONDS);
  }

  connect();
  return () => {
    stopped = true;
    // Closing one that is still connecting is reported as a failure, so its first view does that.
    if (socket.readyState === WebSocket.OPEN) socket.close();
  };
}
