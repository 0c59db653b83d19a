// The server renders each part of a page and sends those that changed; this puts them in place.

import { morph } from "./morph.js";
import { steadily } from "./steady.js";

const newest = new Map();
const LONGEST_TAP_MS = 700;
let tapped = null; // the control under a finger: changing it now would lose the tap, or give it another meaning
let tapEnd;

function endTapIn(delayMs) {
  clearTimeout(tapEnd);
  tapEnd = setTimeout(() => {
    tapped = null;
    steadily(() => [...newest.keys()].forEach(release));
  }, delayMs);
}

document.addEventListener("pointerdown", ({ target }) => {
  tapped = target.closest("button, a, summary, input");
  endTapIn(LONGEST_TAP_MS);
});
for (const kind of ["click", "pointercancel"]) document.addEventListener(kind, () => endTapIn(0));

/** Shows a part's new content, unless somebody is tapping it or has an unsent form in it. */
export function showPart(id, html) {
  const part = document.getElementById(id);
  newest.set(id, html);
  if (!part.contains(tapped) && !(html.trim() && part.querySelector("form.edited"))) morph(part, html);
}

/** Shows what arrived for a part while a form in it was being edited. */
export function release(id) {
  if (newest.has(id)) showPart(id, newest.get(id));
}

/**
 * Follows the server's events until the returned function is called.
 *
 * Browsers allow six connections to a server, so a hidden tab gives up its own unless it `isNeeded`.
 * `onState` is also told whether the tab was away like that. A state that `accepts` refuses is not shown.
 */
export function follow(path, query, onState = () => {}, onLost = () => {}, { isNeeded, accepts } = {}) {
  const parameters = new URLSearchParams(query);
  parameters.set("lang", document.documentElement.lang);
  const listening = new AbortController();
  let source = null;
  let retry, wasAway;
  const hangUp = () => {
    clearTimeout(retry);
    source?.close();
    source = null;
  };
  const connect = () => {
    source = new EventSource(`${path}?${parameters}`);
    source.onmessage = (event) => {
      const state = JSON.parse(event.data);
      if (accepts && !accepts(state)) return;
      steadily(() => Object.entries(state.parts).forEach(([id, html]) => showPart(id, html)));
      onState(state, wasAway);
      wasAway = false;
    };
    source.onerror = () => {
      onLost();
      // Browsers retry a broken connection, but not a refused request.
      if (source.readyState === EventSource.CLOSED) retry = setTimeout(connect, 3000);
    };
  };
  const suitVisibility = () => {
    if (document.hidden && !isNeeded?.()) {
      wasAway = true;
      hangUp();
    } else if (!source) connect();
  };
  for (const kind of ["visibilitychange", "unheard"]) {
    document.addEventListener(kind, suitVisibility, { signal: listening.signal });
  }
  suitVisibility();
  return () => {
    listening.abort();
    hangUp();
  };
}
