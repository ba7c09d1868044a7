// How to be told while the page is closed. The link's page has its own file of this name.

import { h } from "../common/dom.js";
import { sentence } from "./parts.js";

export function whileClosed() {
  return h("p.muted", sentence("To be told on your phone too, start `mano ui` with `--notify`"));
}
