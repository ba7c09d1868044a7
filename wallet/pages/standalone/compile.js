// For Node, in the folder that `compiled.py` lays out: turn both archives into bytecode.

import { webcrypto } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

// Node would print Pyodide's one long line of source first.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

// libsodium needs this as it loads, and Node 18 has no such global.
globalThis.crypto ??= webcrypto;
const { startPython } = await import("./static/engine.js");

const read = (name) => new Uint8Array(readFileSync(`engine/${name}`));
const python = await startPython(read("wallet.zip"), {});
const { compile_archive } = python.pyimport("mano.wallet.pages.standalone.bytecode");
// The standard library stays packed in memory. The wallet is unpacked, and gzips better as a whole.
for (const [name, packed] of Object.entries({ "python_stdlib.zip": true, "wallet.zip": false })) {
  writeFileSync(`engine/${name}`, compile_archive(read(name), packed).toJs());
}
