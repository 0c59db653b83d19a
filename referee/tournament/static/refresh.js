// Keeps a page current. Only what changed is replaced, so half-typed scores and open panels stay.

// Results come in bursts, and a hall of phones need not fetch every step.
const PAUSE_MS = 700;
const RETRY_MS = 2000;
// A full hall has no room for another listener, who then asks now and then instead.
const TURNED_AWAY_MS = 15000;

let shown = document.body.cloneNode(true); // as the server sent it, whatever scripts and typing do later
let queue = Promise.resolve();
let source = null;
let timer = null;
let retry = null;

export function refresh() {
  queue = queue.then(fetchAndPatch).catch(() => refreshIn(RETRY_MS));
  return queue;
}

function refreshIn(ms) {
  timer ??= setTimeout(() => {
    timer = null;
    refresh();
  }, ms);
}

async function fetchAndPatch() {
  const response = await fetch(location.href);
  const next = new DOMParser().parseFromString(await response.text(), "text/html").body;
  if (!next.querySelector("#content")) throw new Error("not a page");
  for (const part of [".top", "#content"]) {
    const live = document.querySelector(part);
    if (live) patch(live, shown.querySelector(part), next.querySelector(part));
  }
  shown = next;
  document.dispatchEvent(new Event("refreshed"));
}

function patch(live, before, after) {
  if (before.isEqualNode(after)) return;
  if (!hasSameShape(before, after)) return live.replaceWith(document.importNode(after, true));
  for (const name of new Set([...before.getAttributeNames(), ...after.getAttributeNames()])) {
    const value = after.getAttribute(name);
    if (value === null) live.removeAttribute(name);
    else if (value !== before.getAttribute(name)) live.setAttribute(name, value);
  }
  [...live.childNodes].forEach((child, at) => patch(child, before.childNodes[at], after.childNodes[at]));
}

// Scores typed for one set of players must never stay behind under other names.
function hasSameShape(before, after) {
  if (!(before instanceof Element) || before.nodeName !== after.nodeName || before.matches("input")) return false;
  const isSameThing = before.id === after.id && before.dataset.find === after.dataset.find;
  return isSameThing && before.childNodes.length === after.childNodes.length;
}

// Browsers allow six connections to a server, so hidden tabs give theirs up.
function listen() {
  source?.close();
  clearTimeout(retry);
  if (document.hidden) return;
  const showsTheHall = document.querySelector("#content").dataset.revision.includes(".");
  source = new EventSource(showsTheHall ? "/events?hall" : "/events");
  source.onmessage = ({ data }) => {
    document.querySelector("#offline").hidden = true;
    if (data !== document.querySelector("#content").dataset.revision) refreshIn(PAUSE_MS);
  };
  source.onerror = () => {
    const isTurnedAway = source.readyState === EventSource.CLOSED;
    source.close();
    if (isTurnedAway) refresh();
    retry = setTimeout(() => {
      document.querySelector("#offline").hidden = isTurnedAway;
      listen();
    }, isTurnedAway ? TURNED_AWAY_MS : RETRY_MS);
  };
}

document.addEventListener("visibilitychange", listen);
listen();
