// The spectators' picture. An image never says that its stream has broken, so the events' connection tells.

const RETRY_MS = 3000;

const picture = document.getElementById("broadcast");
const offline = document.getElementById("offline");
let source = null;
let retry;

function suitVisibility() {
  clearTimeout(retry);
  source?.close();
  // Nothing is drawn for a tab that nobody sees.
  if (document.hidden) return void (picture.src = "/static/moose.svg");
  source = new EventSource("/api/events");
  source.onopen = () => {
    offline.hidden = true;
    picture.src = `/watch.mjpeg?lang=${document.documentElement.lang}&since=${Date.now()}`;
  };
  source.onerror = () => {
    offline.hidden = false;
    source.close();
    retry = setTimeout(suitVisibility, RETRY_MS);
  };
}

document.addEventListener("visibilitychange", suitVisibility);
suitVisibility();
