// Shows a job's progress, and leaves for its page as soon as it has one.

import { ask, pause } from "./requests.js";

const LOOK_EVERY_MS = 400;
const panel = document.getElementById("job");
let isCancelled = false; // the answer to that says where to go
panel?.querySelector("button")?.addEventListener("click", () => (isCancelled = true));

while (panel) {
  const job = await ask(`/api/jobs/${panel.dataset.id}`);
  if (isCancelled && job?.state === "stopped") break;
  if (job && job.state !== "working") {
    location.replace(job.state === "serving" ? job.link : location.href);
    break;
  }
  if (job?.text) {
    panel.querySelector("progress").value = job.percent;
    document.getElementById("step").textContent = job.text;
  }
  await pause(LOOK_EVERY_MS);
}
