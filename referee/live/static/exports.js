// Asking for a video, a picture or a report, and handing it over once it is made.

import { pause, request } from "./requests.js";

const POLL_MS = 700;

const dialog = document.getElementById("export");
const find = (selector) => dialog.querySelector(selector);
let asked = null; // what the dialog is about; answers to anything earlier are dropped

function showStep(step) {
  for (const each of dialog.querySelectorAll("[data-step]")) each.hidden = each.dataset.step !== step;
}

function open(button) {
  asked = { path: button.dataset.make, wish: JSON.parse(button.dataset.wish) };
  const isReport = asked.wish.kind === "report";
  find("h2").textContent = button.dataset.title;
  for (const each of dialog.querySelectorAll("[data-report]")) each.hidden = !isReport;
  find("[data-uncorrected]").hidden = "corrected" in button.dataset;
  find("form").reset();
  showStep("asking");
  dialog.showModal();
  if (!isReport) make(asked);
}

async function make(order) {
  showStep("working");
  find("progress").removeAttribute("value");
  let job = await request(order.path, { ...order.wish, note: find("textarea").value });
  while (job.state === "working" && order === asked) {
    if (job.percent) find("progress").value = job.percent;
    await pause(POLL_MS);
    job = await request(`/made/${job.id}`);
  }
  if (order !== asked) return;
  find("[data-step=failed] span").textContent = job.error;
  showStep(job.state ?? "failed");
  if (job.state === "done") handOver(job, order);
}

async function handOver(job, order) {
  const { kind } = order.wish;
  const address = `/made/${job.id}/file`;
  const size = find("a small");
  find("a").href = address;
  size.textContent = `${Math.max(0.1, job.bytes / 1e6).toLocaleString(document.documentElement.lang, { maximumFractionDigits: 1 })} ${size.dataset.unit}`;
  find("[data-not-reproduced]").hidden = job.reproduced;
  const src = kind === "report" ? URL.createObjectURL(await (await fetch(`/made/${job.id}/clip`)).blob()) : address;
  if (order !== asked) return;
  const look = { src, alt: find("h2").textContent, controls: true, playsInline: true, preload: "metadata" };
  find(".preview").replaceChildren(Object.assign(document.createElement(kind === "picture" ? "img" : "video"), look));
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-make]");
  if (button) open(button);
});

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  make(asked);
});

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  asked = null;
  URL.revokeObjectURL(find(".preview video")?.src);
  find(".preview").replaceChildren();
});

find("[data-close]").addEventListener("click", () => dialog.close());
