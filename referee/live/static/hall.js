// At a tournament's table: its round, its clock, and what the desk has to say.

const ASK_MS = 500; // twice a second, so that the clock skips no second
const NO_TOURNAMENT = 404;

const hall = document.getElementById("hall");
let shown = null;

async function ask() {
  const answer = await fetch(`/hall?lang=${document.documentElement.lang}`).catch(() => null);
  if (answer?.status === NO_TOURNAMENT) return;
  setTimeout(ask, ASK_MS);
  if (!answer?.ok) return;
  const { html, clock } = await answer.json();
  if (html !== shown) hall.innerHTML = shown = html;
  hall.querySelector("[role=timer]").textContent = clock;
  hall.hidden = false;
}

ask();
