import { follow, post } from "./parts.js";
import { isCorrecting } from "./correcting.js";
import { announce, isHeard } from "./voice.js";
import "./board.js";
import "./setup.js";

const ARROW_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const offline = document.getElementById("offline");
let stopFollowing = () => {};
let latest = null; // the game, and the number of its newest round

/** Shows the round and photo finish that `query` names; without one, always the newest. */
function look(query) {
  stopFollowing();
  history.replaceState(null, "", query.length > 1 ? query : location.pathname);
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
  announce(state.calls, state.stage === "racing", wasAway);
}

function act(button) {
  if (!button.dataset.confirm || confirm(button.dataset.confirm)) post(button.dataset.post, button.dataset.body);
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-post], [data-look]");
  if (!target) return;
  event.preventDefault();
  if (target.dataset.scroll) document.getElementById(target.dataset.scroll).scrollIntoView();
  if (target.matches("[data-look]")) look(target.search);
  // The second tap of a double tap would land on whichever button has just taken the first one's place.
  else if (event.detail < 2) act(target);
});

document.addEventListener("keydown", (event) => {
  const buttons = [...(event.target.closest("[data-arrows]")?.querySelectorAll("button") ?? [])];
  if (!buttons.length || !(event.key in ARROW_STEPS)) return;
  event.preventDefault();
  buttons.at((buttons.indexOf(event.target) + ARROW_STEPS[event.key]) % buttons.length).focus();
});

look(location.search);
