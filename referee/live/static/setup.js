// The set-up form, in which every change counts at once, and the live picture, which is fetched only while
// somebody looks at it.

import { showPart } from "./parts.js";
import { poll, post, request, valueOf } from "./requests.js";
import "./child.js";

const PICTURE_EVERY_MS = 120;
const MARKS_EVERY_MS = 1000;

const setup = document.getElementById("setup");
const picture = document.getElementById("picture");

setup.addEventListener("input", ({ target }) => {
  const id = Number(target.closest("[data-chair]")?.dataset.chair);
  if (target.name === "name") post("/api/seat", { id, name: target.value });
  else if (target.name === "clock") post("/api/seat", { id, clock: Number(target.value) });
  else if (target.closest(".handicap")) post("/api/seat", { id, handicap: handicapIn(target.closest(".handicap")) });
  else post("/api/setup", { [target.name]: valueOf(target) });
});

const handicapIn = (row) => Object.fromEntries([...row.querySelectorAll("[name]")].map((field) => [field.name, valueOf(field)]));

// Last time's house rules and people come back only where the referee can see them, so never in a script's game.
let hasRecalled = false;
function recall() {
  const isOffered = Boolean(setup.querySelector("#target:enabled"));
  if (isOffered && !hasRecalled) request("/api/recall", {}); // not in the queue of changes: many games take a while
  hasRecalled = isOffered;
}
recall();
setup.addEventListener("morphed", recall);

/** Enter goes on to the next name. */
setup.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "name" || event.isComposing) return;
  event.preventDefault();
  (event.target.closest("li").nextElementSibling?.querySelector("input") ?? setup.querySelector("[data-add]"))?.focus();
});

setup.addEventListener("submit", (event) => event.preventDefault());

// The keyboard goes to a new seat's name once its row has come.
let newRow = -1;
setup.addEventListener("click", ({ target }) => {
  if (target.closest("[data-add]")) newRow = setup.querySelectorAll("[name=name]").length;
});
setup.addEventListener("morphed", () => {
  const field = setup.querySelectorAll("[name=name]")[newRow];
  field?.focus();
  if (field) newRow = -1;
});

async function showParts(answer) {
  for (const [id, html] of Object.entries(await answer.json())) showPart(id, html);
}

async function showPicture(answer) {
  const before = picture.src;
  picture.src = URL.createObjectURL(await answer.blob());
  picture.hidden = false;
  URL.revokeObjectURL(before);
}

const isSettingUp = () => setup.firstElementChild !== null;
poll("/picture.jpg", PICTURE_EVERY_MS, showPicture, isSettingUp);
poll("/hands", PICTURE_EVERY_MS, showParts, isSettingUp);
poll("/marks", MARKS_EVERY_MS, showParts, isSettingUp);
