// Starting mano's Python under Pyodide.

import * as primitives from "../engine/primitives.js";
import { loadPyodide } from "../engine/pyodide.mjs";

export const ENGINE = new URL("../engine/", import.meta.url);

/** `archive` is a promise of wallet.zip, and `browser` is what `bridge.py` may call. */
export async function startPython(archive, browser) {
  const pyodide = await loadPyodide({
    indexURL: ENGINE.protocol === "file:" ? ENGINE.pathname : ENGINE.href,
  });
  pyodide.registerJsModule("browser", { ...primitives, ...browser });
  pyodide.unpackArchive(await archive, "zip");
  await primitives.ready;
  pyodide.pyimport("mano.wallet.platform.browser.libraries").install();
  return pyodide;
}
