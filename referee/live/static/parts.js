// The server renders each part of a page and sends those that changed; this puts them in place.

const FOCUSABLE = "a[href], button, input, select, summary";
const shown = new Map();
const newest = new Map();

/** Replaces an element's content, keeping what is unfolded and where the keyboard is. */
export function showPart(id, html) {
  const part = document.getElementById(id);
  newest.set(id, html);
  if (shown.get(id) === html || (html.trim() && part.querySelector("form.edited"))) return;
  shown.set(id, html);
  const unfolded = [...part.querySelectorAll("details[open]")].map((details) => details.id);
  const focusedIn = part.contains(document.activeElement) && document.activeElement.closest(`details, #${id}`);
  const index = focusedIn && [...focusedIn.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  part.innerHTML = html;
  for (const details of part.querySelectorAll("details")) details.open = unfolded.includes(details.id);
  if (!focusedIn) return;
  const controls = (document.getElementById(focusedIn.id) ?? part).querySelectorAll(FOCUSABLE);
  controls[Math.min(index, controls.length - 1)]?.focus({ preventScroll: true });
}

/** Shows what arrived for a part while a form in it was being edited. */
export function release(id) {
  if (newest.has(id)) showPart(id, newest.get(id));
}

/** Follows the server's events until the returned function is called. */
export function follow(path, query, onState = () => {}, onLost = () => {}) {
  const parameters = new URLSearchParams(query);
  parameters.set("lang", document.documentElement.lang);
  let source, retry;
  const connect = () => {
    source = new EventSource(`${path}?${parameters}`);
    source.onmessage = (event) => {
      const state = JSON.parse(event.data);
      for (const [id, html] of Object.entries(state.parts)) showPart(id, html);
      onState(state);
    };
    source.onerror = () => {
      onLost();
      // Browsers retry a broken connection, but not a refused request.
      if (source.readyState === EventSource.CLOSED) retry = setTimeout(connect, 3000);
    };
  };
  connect();
  return () => {
    clearTimeout(retry);
    source.close();
  };
}

/** Asks for a change. Returns whether it was made, and shows why if it was not. */
export async function post(path, body) {
  const problem = document.getElementById("problem");
  const url = new URL(path, location.href);
  url.searchParams.set("lang", document.documentElement.lang);
  try {
    const answer = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
    problem.textContent = answer.ok ? "" : `⚠ ${(await answer.json()).error}`;
  } catch {
    problem.textContent = document.getElementById("offline").textContent;
  }
  problem.hidden = !problem.textContent;
  return problem.hidden;
}
