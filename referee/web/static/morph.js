// How every page shows what its server has rendered anew: in place, so that focus and scrolling stay.

import { Idiomorph } from "./idiomorph.min.js";

const FIELDS = "input:not([type=range]), select, textarea";

const callbacks = {
  // A field keeps what was entered until the server changes that field. Give it an id to tie it to its row.
  beforeNodeMorphed: (old, fresh) => !(old.matches?.(FIELDS) && old.isEqualNode(fresh)),
  // What is unfolded, and the text that is being typed, are the viewer's own.
  beforeAttributeUpdated: (name, element) =>
    name !== "open" && !(name === "value" && element.matches("input:focus, textarea:focus")),
};

const shown = new WeakMap();

/** Makes `html` the content of `element`, which then gets a "morphed" event. The same HTML again does nothing. */
export function morph(element, html) {
  if (shown.get(element) === html) return;
  shown.set(element, html);
  Idiomorph.morph(element, html, { morphStyle: "innerHTML", callbacks });
  element.dispatchEvent(new Event("morphed", { bubbles: true }));
}
