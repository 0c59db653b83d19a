// Keeps a page current, as the server announces changes.
import { morph } from "./morph.js";

// Results come in bursts, and a hall of phones need not fetch every step.
const PAUSE_MS = 700;
const RETRY_MS = 2000;
// A full hall has no room for another listener, who then asks now and then instead.
const TURNED_AWAY_MS = 15000;

let queue = Promise.resolve();
let source = null;
let timer = null;
let retry = null;

export function refresh() {
  queue = queue.then(fetchAndShow).catch(() => refreshIn(RETRY_MS));
  return queue;
}

function refreshIn(ms) {
  timer ??= setTimeout(() => {
    timer = null;
    refresh();
  }, ms);
}

async function fetchAndShow() {
  const response = await fetch(location.href);
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  Object.assign(document.querySelector("#content").dataset, next.querySelector("#content").dataset);
  for (const part of document.querySelectorAll(".top, #content")) {
    morph(part, next.querySelector(part.id ? "#content" : ".top").innerHTML);
  }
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
