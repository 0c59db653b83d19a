import { follow } from "./parts.js";
import { post } from "./requests.js";
import { isCorrecting } from "./correcting.js";
import { announce, isHeard } from "./voice.js";
import "./adding.js";
import "./board.js";
import "./exports.js";
import "./guests.js";
import "./names.js";
import "./panels.js";
import "./recording.js";
import "./settings.js";
import "./setup.js";

const ARROW_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const offline = document.getElementById("offline");
let stopFollowing = () => {};
let latest = null; // the game, and the number of its newest round
let scrollTo = null; // the id of the part to bring into view once it has come

/** Shows the round and photo finish that `query` names; without one, always the newest. */
function look(query, isStep = false) {
  stopFollowing();
  const search = query.length > 1 ? query : "";
  // Back then leads to the round before, and not out of the page.
  history[isStep && search !== location.search ? "pushState" : "replaceState"](null, "", search || location.pathname);
  for (const link of document.querySelectorAll(".languages a")) {
    const kept = new URLSearchParams(search);
    kept.set("lang", link.lang);
    link.search = kept;
  }
  stopFollowing = follow("/events", query, onState, () => (offline.hidden = false), { isNeeded: isHeard, accepts });
}

/** When play goes on, the page goes with it, unless its round is being corrected. */
function accepts(state) {
  const before = latest;
  latest = state.latest;
  if (!before || (before.game === latest.game && before.round === latest.round)) return true;
  const stays = before.game === latest.game && before.round > 0 && isCorrecting();
  const isChosen = new URLSearchParams(location.search).has("round");
  if (stays ? isChosen : !location.search) return true;
  look(stays ? `?round=${before.round}` : "");
  return false;
}

function onState(state, wasAway) {
  offline.hidden = true;
  document.body.dataset.stage = state.stage;
  document.body.classList.toggle("correcting", isCorrecting());
  const sought = scrollTo && document.getElementById(scrollTo);
  if (sought?.matches("details")) sought.open = true;
  if (sought) requestAnimationFrame(() => sought.scrollIntoView());
  scrollTo = null;
  const chosen = document.querySelector(".history [aria-current]");
  chosen?.parentNode.scrollBy(chosen.getBoundingClientRect().right - innerWidth * 0.7, 0);
  announce(state.calls, state.stage === "racing", wasAway);
}

async function act(button) {
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) return;
  const made = post(button.dataset.post, JSON.parse(button.dataset.body));
  if (!button.matches("#round .picker *")) return;
  flip(button);
  if (!(await made)) flip(button);
}

/** A picture of the card shows its tap at once, and a second tap takes it back, however slow the answer is. */
function flip(button) {
  const correction = JSON.parse(button.dataset.body);
  button.setAttribute("aria-pressed", correction.on_card);
  button.dataset.body = JSON.stringify({ ...correction, on_card: !correction.on_card });
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-post], [data-look]");
  if (!target) return;
  event.preventDefault();
  scrollTo = target.dataset.scroll;
  if (target.matches("[data-look]")) look(target.search, true);
  // The second tap of a double tap would land on whichever button has just taken the first one's place.
  else if (event.detail < 2 || target.matches("#round .picker *")) act(target);
});

document.addEventListener("keydown", (event) => {
  const buttons = [...(event.target.closest("[data-arrows]")?.querySelectorAll("button") ?? [])];
  if (!buttons.length || !(event.key in ARROW_STEPS)) return;
  event.preventDefault();
  buttons.at((buttons.indexOf(event.target) + ARROW_STEPS[event.key]) % buttons.length).focus();
});

addEventListener("popstate", () => look(location.search));

look(location.search);
