// Moving tokens between players: drag one, or tap it and then its new holder.
// A form with a round sends each move at once. The form for a missed round collects moves until it is submitted.

import { release } from "./parts.js";
import { post } from "./requests.js";

const DRAG_FROM_PX = 8; // a tap may slip this far

let drag = null;

const placeAt = (form, event) =>
  document.elementsFromPoint(event.clientX, event.clientY).find((each) => each.matches("[data-holder]") && form.contains(each));
const holderOf = (token) => token.closest("[data-holder]").dataset.holder;
const movedIn = (form) => [...form.querySelectorAll("[data-token]")].filter((token) => holderOf(token) !== token.dataset.home);

function pick(form, token) {
  for (const each of form.querySelectorAll("[data-token]")) each.setAttribute("aria-pressed", each === token);
}

function send(form, fields) {
  return post(form.dataset.path, { type: "catch_up", put_right: true, ...fields });
}

function move(token, place) {
  const form = token.form;
  pick(form, null);
  if (!place || place.contains(token)) return;
  if (form.dataset.round) {
    send(form, { round: Number(form.dataset.round), owners: { [token.dataset.token]: place.dataset.holder || null } });
    return;
  }
  place.lastElementChild.append(token);
  noteEdit(form);
}

function noteEdit(form) {
  form.classList.add("edited");
  form.querySelector(".primary").disabled = !movedIn(form).length;
}

/** Lays the tokens out as they were held at the chosen time, except those that are `kept` where they are. */
function layOut(form, kept = []) {
  const owners = JSON.parse(form.elements.after.selectedOptions[0].dataset.owners ?? "null");
  const heldBy = owners && new Map(Object.entries(owners));
  const places = new Map([...form.querySelectorAll("[data-holder]")].map((place) => [place.dataset.holder, place]));
  for (const token of form.querySelectorAll("[data-token]")) {
    const home = (token.dataset.home = heldBy ? (heldBy.get(token.dataset.token) ?? "") : token.dataset.now);
    if (!kept.includes(token) && holderOf(token) !== home) places.get(home).lastElementChild.append(token);
  }
  noteEdit(form);
}

function startAfresh(form) {
  form.elements.after.selectedIndex = 0;
  layOut(form);
  form.classList.remove("edited");
  form.closest("details").open = false;
  release("missed");
}

function endDrag() {
  drag?.token.removeAttribute("style");
  drag?.token.classList.remove("dragged");
  drag = null;
}

document.addEventListener("pointerdown", (event) => {
  const token = event.target.closest(".board [data-token]");
  if (!token || !event.isPrimary || event.button) return;
  drag = { token, x: event.pageX, y: event.pageY, hasMoved: false };
  token.setPointerCapture(event.pointerId);
});

document.addEventListener("pointermove", (event) => {
  if (!drag || !event.isPrimary) return;
  const [across, down] = [event.pageX - drag.x, event.pageY - drag.y];
  drag.hasMoved ||= Math.hypot(across, down) > DRAG_FROM_PX;
  if (!drag.hasMoved) return;
  drag.token.classList.add("dragged");
  drag.token.style.translate = `${across}px ${down}px`;
});

// Taps on tokens are handled here too, since browsers differ on whether a drag ends in a click.
document.addEventListener("pointerup", (event) => {
  if (!drag || !event.isPrimary) return;
  const { token, hasMoved } = drag;
  endDrag();
  if (!token.isConnected) return;
  if (hasMoved) move(token, placeAt(token.form, event));
  else tap(token);
});

document.addEventListener("pointercancel", endDrag);
document.addEventListener("dragstart", (event) => drag && event.preventDefault());

function tap(token) {
  pick(token.form, token.getAttribute("aria-pressed") === "true" ? null : token);
}

document.addEventListener("click", (event) => {
  const place = event.target.closest(".board [data-holder]");
  if (!place) return;
  const token = event.target.closest("[data-token]");
  const picked = place.closest("form").querySelector("[aria-pressed=true]");
  const byKeyboard = event.detail === 0;
  if (token && byKeyboard) tap(token);
  else if (!token && picked && !place.contains(picked)) move(picked, place);
});

const missed = document.getElementById("missed");

missed.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const after = Number(form.elements.after.value);
  const owners = Object.fromEntries(movedIn(form).map((token) => [token.dataset.token, holderOf(token) || null]));
  form.inert = true; // a second click must not add it again
  const isAdded = await send(form, { round: after || 1, before: !after, missed_round: true, owners });
  form.inert = false;
  if (isAdded) startAfresh(form);
});

missed.addEventListener("change", ({ target }) => layOut(target.form, movedIn(target.form)));

missed.addEventListener("reset", (event) => startAfresh(event.target));
