// Renaming players and naming tokens. A name counts as soon as its field is left.

import { post } from "./requests.js";

const part = document.getElementById("names");

part.addEventListener("change", async ({ target }) => {
  const correction = { ...JSON.parse(target.dataset.correction), name: target.value.trim() };
  const before = target.dataset.now;
  if (correction.name === before) return;
  // A player cannot be without a name, though a token can.
  const isSent = correction.name || correction.token;
  if (!isSent || !(await post(target.form.dataset.path, correction))) target.value = before;
});

part.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
  event.preventDefault();
  const fields = [...event.target.closest("ul").querySelectorAll("input[type=text]")];
  const next = fields[fields.indexOf(event.target) + 1];
  if (next) next.focus();
  else event.target.blur();
});

document.getElementById("scores").addEventListener("click", ({ target }) => {
  const field = document.getElementById(target.closest("[data-rename]")?.dataset.rename);
  if (!field) return;
  field.closest("details").open = true;
  field.focus({ preventScroll: true });
  field.select();
  field.scrollIntoView({ block: "center" });
});

part.addEventListener("submit", (event) => event.preventDefault());
