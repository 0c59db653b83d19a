// The server renders each part of a page and sends those that changed; this puts them in place.

import { keepProblem, showProblem } from "./problem.js";
import { steadily } from "./steady.js";

const FOCUSABLE = "a[href], button, input, select, summary";
const shown = new Map();
const newest = new Map();
const LONGEST_TAP_MS = 700;
let tapped = null; // the control under a finger: replacing it now would lose the tap
let tapEnd;
let sending = Promise.resolve();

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

/** Replaces an element's content, keeping what is unfolded and where the keyboard is. */
export function showPart(id, html) {
  const part = document.getElementById(id);
  newest.set(id, html);
  if (part.contains(tapped)) return;
  if (shown.get(id) === html || (html.trim() && part.querySelector("form.edited"))) return;
  shown.set(id, html);
  keepProblem(part);
  if (replaceAroundTyping(part, html)) return;
  const unfolded = [...part.querySelectorAll("details[open]")].map((details) => details.id);
  const focusedIn = part.contains(document.activeElement) && document.activeElement.closest(`details, #${id}`);
  const index = focusedIn && [...focusedIn.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  part.innerHTML = html;
  for (const details of part.querySelectorAll("details")) details.open = unfolded.includes(details.id);
  if (!focusedIn) return;
  const controls = (document.getElementById(focusedIn.id) ?? part).querySelectorAll(FOCUSABLE);
  controls[Math.min(index, controls.length - 1)]?.focus({ preventScroll: true });
}

/** Leaves the field in which somebody is typing where it is, with its text, its caret and a phone's keyboard. */
function replaceAroundTyping(part, html) {
  const field = document.activeElement;
  if (!part.contains(field) || !field.matches("input[id]") || field.type !== "text") return false;
  const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
  const pairs = [];
  let [kept, twin] = [field, fresh.querySelector(`#${CSS.escape(field.id)}`)];
  for (; twin && twin !== fresh && kept !== part; [kept, twin] = [kept.parentNode, twin.parentNode]) pairs.push([kept, twin]);
  if (kept !== part || twin !== fresh) return false;
  for (const [old, next] of pairs) {
    const siblings = [...next.parentNode.childNodes];
    for (const node of [...old.parentNode.childNodes]) if (node !== old) node.remove();
    old.before(...siblings.slice(0, siblings.indexOf(next)));
    old.after(...siblings.slice(siblings.indexOf(next) + 1));
    old.className = next.className;
  }
  field.placeholder = pairs[0][1].placeholder;
  return true;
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

/** Asks for a change. Returns whether it was made, and shows why if it was not. */
export function post(path, body) {
  // One at a time, so that a slow connection cannot change their order.
  return (sending = sending.then(() => send(path, body)));
}

async function send(path, body) {
  const url = new URL(path, location.href);
  url.searchParams.set("lang", document.documentElement.lang);
  let refusal;
  try {
    const answer = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
    refusal = answer.ok ? "" : (await answer.json()).error;
  } catch {
    refusal = document.getElementById("offline").textContent.replace("⚠ ", "");
  }
  showProblem(refusal);
  return !refusal;
}
