// Collects the files of one recording, copies them into the game's folder, and starts the judging.

import { showProblem } from "./problem.js";
import { ask, fieldsOf } from "./requests.js";
import { players, showFirstFrame } from "./seating.js";

const [form, list, template, go, copying] = ["recording", "files", "file", "go", "copying"].map((id) => document.getElementById(id));
const chooser = form.querySelector("[type=file]");
const files = [];

function show() {
  const rows = files.map((file) => {
    const row = template.content.firstElementChild.cloneNode(true);
    row.querySelector("bdi").textContent = file.name;
    return row;
  });
  list.replaceChildren(...rows);
  showFirstFrame(files[0]);
  go.disabled = !files.length && !form.dataset.uploaded;
}

/** Cameras number their files, so the names give the order of play. */
function add(chosen) {
  const isNew = (file) => !files.some((known) => known.name === file.name && known.size === file.size);
  files.push(...[...chosen].filter(isNew).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })));
  chooser.value = "";
  show();
}

/** Resolves to the server's answer, or null. Unlike fetch, XMLHttpRequest reports an upload's progress. */
function copy(address, file, onProgress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `${address}?name=${encodeURIComponent(file.name)}`);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded);
    request.onloadend = () => {
      if (request.status !== 200) showProblem(request.response?.error ?? form.dataset.unreadable);
      resolve(request.status === 200 ? request.response : null);
    };
    request.send(file);
  });
}

/** Resolves to the id of the new recording, or to nothing once the reason is on show. */
async function copyAll() {
  const bar = copying.querySelector("progress");
  const sizes = files.map((file) => file.size);
  const place = await ask("/api/recordings", { sizes, players: players() });
  bar.max = sizes.reduce((sum, size) => sum + size, 1);
  let [copied, doneBytes] = [place, 0];
  for (const file of files) {
    copied &&= await copy(place.go, file, (sentBytes) => (bar.value = doneBytes + sentBytes));
    doneBytes += file.size;
  }
  return copied?.id;
}

add(chooser.files); // any that were chosen before this script had loaded
chooser.addEventListener("change", () => add(chooser.files));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (!form.inert && !form.dataset.uploaded) add(event.dataTransfer.files);
});

list.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const index = [...list.children].indexOf(target.closest("li"));
  const [file] = files.splice(index, 1);
  if (target.matches("[data-up]")) files.splice(Math.max(index - 1, 0), 0, file);
  show();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  [form.inert, copying.hidden] = [true, false];
  const id = form.dataset.uploaded || (await copyAll());
  const variant = fieldsOf(document.getElementById("variant"));
  const started = id && (await ask("/api/judge", { id, variant, players: players() }));
  if (started) location.assign(started.go);
  else [form.inert, copying.hidden] = [false, true];
});
