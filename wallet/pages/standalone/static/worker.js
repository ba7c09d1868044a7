// The worker in which the wallet runs. It holds the keys, and the page holds only views.

import { ENGINE, startPython } from "./engine.js";
import * as network from "./network.js";
import * as storage from "./storage.js";

const wallet = start();
wallet.catch((error) => postMessage({ broken: error.message }));

self.onmessage = async ({ data: { number, path, body, follow, slept } }) => {
  if (slept) return network.dropSockets();
  if (follow) return (await wallet).follow(follow);
  try {
    postMessage({ number, reply: await (await wallet).answer(path, body) });
  } catch (error) {
    console.error(error);
    const cause = error.message.trim().split("\n").at(-1);
    postMessage({ number, reply: JSON.stringify({ success: false, error: cause, reason: "fault" }) });
  }
};

async function start() {
  const download = await countDownloads();
  const postView = (path, view) => postMessage({ path, view });
  const archive = download(new URL("wallet.zip", ENGINE)).then((got) => got.arrayBuffer());
  const pyodide = await startPython(archive, { ...network, ...storage, postView, isSecure: () => isSecureContext });
  return pyodide.pyimport("mano.wallet.pages.standalone.worker").Worker();
}

/** Pyodide tells of no progress, so the `fetch` that it uses counts the engine's large files. */
async function countDownloads() {
  const plainFetch = fetch;
  const sizes = await (await fetch(new URL("sizes.json", ENGINE))).json();
  const counted = Object.keys(sizes).filter((name) => /\.(wasm|zip)$/.test(name));
  const total = counted.reduce((sum, name) => sum + sizes[name], 0);
  let loaded = 0;
  return (globalThis.fetch = async (url, options) => {
    const response = await plainFetch(url, options);
    if (counted.some((name) => String(url) === ENGINE + name)) {
      const count = (bytes) => postMessage({ progress: (loaded += bytes) / total });
      network.read(response.clone(), count).catch(() => {});
    }
    return response;
  });
}
