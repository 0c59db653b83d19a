// The set-up form, and the live picture, which is fetched only while somebody looks at it.

import { post, showPart } from "./parts.js";

const PICTURE_EVERY_MS = 200;
const MARKS_EVERY_MS = 1000;
const SEAT_ORDER = [6, 12, 3, 9, 2, 8, 4, 10, 1, 7, 5, 11];

const setup = document.getElementById("setup");
const picture = document.getElementById("picture");

function addSeat(form) {
  const taken = [...form.querySelectorAll("[name=clock]")].map((select) => Number(select.value));
  const seat = form.querySelector("template").content.firstElementChild.cloneNode(true);
  seat.querySelector("select").value = SEAT_ORDER.find((clock) => !taken.includes(clock)) ?? 1.5;
  form.querySelector(".seats").append(seat);
  seat.querySelector("input").focus();
}

function choices(form) {
  const data = new FormData(form);
  const clocks = data.getAll("clock");
  const seats = data.getAll("name").map((name, index) => ({ name, clock: Number(clocks[index]) }));
  return {
    players: seats.some((seat) => seat.name.trim()) ? seats : [],
    ...Object.fromEntries(["token_side", "card_side"].map((field) => [field, data.get(field)])),
    ...Object.fromEntries(["moose_rule", "any_fingers", "strict"].map((field) => [field, data.has(field)])),
  };
}

setup.addEventListener("input", (event) => event.target.form.classList.add("edited"));

setup.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-add], [data-remove]")) return;
  const form = target.form;
  form.classList.add("edited");
  if (target.matches("[data-add]")) return addSeat(form);
  target.closest("li").remove();
  form.querySelector("[data-add]").focus();
});

setup.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  form.classList.remove("edited");
  if (!(await post("/api/setup", JSON.stringify(choices(form))))) form.classList.add("edited");
});

async function whileSettingUp(everyMs, refresh) {
  for (;;) {
    // A failure means that the camera or the server is away, which the banner already says.
    if (!document.hidden && setup.firstElementChild) await refresh().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
}

whileSettingUp(PICTURE_EVERY_MS, async () => {
  const answer = await fetch("/picture.jpg");
  if (answer.status !== 200) return;
  const before = picture.src;
  picture.src = URL.createObjectURL(await answer.blob());
  picture.hidden = false;
  URL.revokeObjectURL(before);
});

whileSettingUp(MARKS_EVERY_MS, async () => {
  const answer = await fetch(`/marks?lang=${document.documentElement.lang}`);
  if (answer.status !== 200) return;
  for (const [id, html] of Object.entries(await answer.json())) showPart(id, html);
});
