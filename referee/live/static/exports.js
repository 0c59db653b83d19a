// Asking for a video, a picture or a report, and handing it over once it is made.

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

async function answerTo(address, options) {
  try {
    const answer = await (await fetch(address, options)).json();
    return answer.state ? answer : { state: "failed", error: answer.error };
  } catch {
    return { state: "failed", error: document.getElementById("offline").textContent };
  }
}

async function make(request) {
  showStep("working");
  find("progress").removeAttribute("value");
  const body = JSON.stringify({ ...request.wish, note: find("textarea").value });
  const headers = { "content-type": "application/json" };
  let job = await answerTo(`${request.path}&lang=${document.documentElement.lang}`, { method: "POST", headers, body });
  while (job.state === "working" && request === asked) {
    if (job.percent) find("progress").value = job.percent;
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    job = await answerTo(`/made/${job.id}`);
  }
  if (request !== asked) return;
  find("[data-step=failed] span").textContent = job.error;
  showStep(job.state);
  if (job.state === "done") handOver(job, request);
}

async function handOver(job, request) {
  const { kind } = request.wish;
  const address = `/made/${job.id}/file`;
  const size = find("a small");
  find("a").href = address;
  size.textContent = `${Math.max(0.1, job.bytes / 1e6).toLocaleString(document.documentElement.lang, { maximumFractionDigits: 1 })} ${size.dataset.unit}`;
  find("[data-not-reproduced]").hidden = job.reproduced;
  const src = kind === "report" ? URL.createObjectURL(await (await fetch(`/made/${job.id}/clip`)).blob()) : address;
  if (request !== asked) return;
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
