// Changing what the whole game was played with. A rule counts at once; sides and seats need the recording.

import { showProblem } from "./problem.js";
import { ask, fieldsOf, pause, post, request } from "./requests.js";

const POLL_MS = 700;

const part = document.getElementById("settings");
const judging = document.getElementById("judging");

part.addEventListener("change", async ({ target }) => {
  if (!("rules" in target.form.dataset)) return;
  const isMade = await post(target.form.dataset.path, { type: "fix_game", [target.name]: target.checked });
  if (!isMade) target.checked = !target.checked;
});

part.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const seats = [...form.querySelectorAll("[data-player]")].map((seat) => [seat.dataset.player, Number(seat.value)]);
  let job = await ask(form.dataset.path, { ...fieldsOf(form), seats: Object.fromEntries(seats) });
  if (!job) return;
  judging.hidden = false;
  judging.scrollIntoView();
  while (job.state === "working") {
    judging.querySelector("progress").value = job.percent;
    await pause(POLL_MS);
    job = await request(`/made/${job.id}`);
  }
  judging.hidden = true;
  showProblem(job.error);
});
