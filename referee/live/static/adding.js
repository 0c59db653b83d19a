// Adding a missed press: stop on its frame, tap the token, pick the player.

import { post } from "./requests.js";
import { centreOn, moment, shownAt, spots, stop } from "./video.js";

const TAP_REACH = 1.5; // in token widths: on a phone a token is narrower than a finger
const TICK_S = 0.0001; // the record's finest step

const box = document.getElementById("video");
const part = document.getElementById("adding");
const form = () => part.querySelector("form");
const handFor = (button) => form().elements.hand.value || button.dataset.hand;
let chosen = "";
let chosenIn = null; // the round

function show() {
  if (!form()) return;
  if (chosenIn !== form().dataset.round) chosen = "";
  const isEarly = !(moment().at > shownAt());
  form().elements.token.value = chosen;
  form().querySelector("fieldset").hidden = !chosen;
  form().querySelector("[data-too-early]").hidden = !isEarly;
  for (const button of form().querySelectorAll("[name=player]")) button.disabled = isEarly || !handFor(button);
  for (const each of form().querySelectorAll("[data-picture]")) each.hidden = each.dataset.picture !== chosen;
  for (const spot of spots()) spot.classList.toggle("chosen", spot.dataset.spot === chosen);
}

function choose(token) {
  [chosen, chosenIn] = [token, form().dataset.round];
  stop();
  show();
}

box.querySelector(".screen").addEventListener("click", (event) => {
  const drawing = box.querySelector("#drawn svg");
  const tap = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());
  const distance = (spot) => Math.hypot(spot.cx.baseVal.value - tap.x, spot.cy.baseVal.value - tap.y);
  const nearest = spots().sort((one, other) => distance(one) - distance(other))[0];
  if (!nearest || distance(nearest) > TAP_REACH * drawing.dataset.tokenPx) return stop();
  if (!event.currentTarget.matches(".close-up")) centreOn(nearest.dataset.spot);
  if (!form()) return;
  choose(nearest.dataset.spot);
  form().querySelector("fieldset").scrollIntoView({ block: "nearest" });
});

part.addEventListener("change", ({ target }) => {
  if (target.name !== "token") return show();
  choose(target.value);
  centreOn(chosen);
});

part.addEventListener("reset", () => choose(""));

part.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target, submitter } = event;
  const token = chosen;
  if (!token) return;
  stop();
  // It landed since the frame before. The margin stops just short, so that neighbouring frames do not tie.
  const { at, before } = moment();
  const from = Math.max(before, shownAt());
  const press = {
    type: "add_press",
    round: Number(target.dataset.round),
    player: submitter.value,
    hand: handFor(submitter),
    token,
    at: Number(((from + at) / 2).toFixed(4)),
    margin: Number(Math.max(0, (at - from) / 2 - 2 * TICK_S).toFixed(4)),
  };
  target.reset(); // the next press starts from the free hand again
  box.querySelector(".screen").focus({ preventScroll: true });
  if (!(await post(target.dataset.path, press))) choose(token);
});

box.addEventListener("frame", show);
part.addEventListener("morphed", show);
