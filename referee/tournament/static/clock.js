// Counts the round's clock down, by the server's time.

const TICK_MS = 250;
const LAST_MINUTE_S = 60;

let aheadMs = 0; // of this device, before the server

function tick() {
  for (const clock of document.querySelectorAll(".clock")) {
    const { endsAt, left, up } = clock.dataset;
    const leftS = Math.max(0, Math.ceil(endsAt ? endsAt - (Date.now() - aheadMs) / 1000 : left));
    clock.dataset.shows = clock.ariaLabel = leftS ? `${Math.floor(leftS / 60)}:${String(leftS % 60).padStart(2, "0")}` : up;
    clock.toggleAttribute("data-urgent", leftS <= LAST_MINUTE_S);
  }
}

async function compareClocks() {
  const { now_s } = await (await fetch("/api/now")).json();
  aheadMs = Date.now() - 1000 * now_s;
}

document.addEventListener("morphed", tick);
setInterval(tick, TICK_MS);
compareClocks().then(tick, tick);
