// The round's video: playing it, stepping through it, and keeping what is drawn on it in step.
// It tells of each new frame with a "frame" event, which adding.js listens for.

const RETRY_MS = 1500; // a live round's clip is saved a moment after its close
const INTO_FRAME_S = 0.003; // seeking to a frame's very start may show the one before
const BEFORE_CARD_S = 0.3;
const REPEAT_AFTER_MS = 400;
const REPEAT_EVERY_MS = 120;

const box = document.getElementById("video");
const panel = box.querySelector("details");
const video = box.querySelector("video");
const screen = box.querySelector(".screen");
const slider = box.querySelector("input[type=range]");
const playButton = box.querySelector("[data-play]");
const zoomButton = box.querySelector("[data-zoom]");
const speed = box.querySelector("[name=speed]");
const clock = box.querySelector("output");

let wanted = null; // the address of the clip that is loaded, or on its way
let times = []; // of its frames, on the record's clock
let frame = 0;
let retry, repeat;
let focusToken = null; // what the zoom centres on

const drawing = () => box.querySelector("#drawn svg");
export const spots = () => [...box.querySelectorAll("[data-spot]")];
export const shownAt = () => Number(drawing()?.dataset.shown);

/** The time of the frame on show, and of the one before it. */
export const moment = () => ({ at: times[frame], before: times[frame - 1] ?? times[frame] });

export function stop() {
  if (!video.paused) seek(frame);
}

export function centreOn(token) {
  focusToken = token;
  const spot = spots().find((each) => each.dataset.spot === token) ?? spots()[0];
  if (!spot) return;
  const { width, height } = drawing().viewBox.baseVal;
  screen.style.setProperty("--x", spot.cx.baseVal.value / width);
  screen.style.setProperty("--y", spot.cy.baseVal.value / height);
}

function showState(state) {
  for (const each of box.querySelectorAll("[data-when]")) each.hidden = each.dataset.when !== state;
}

async function load(address) {
  try {
    const answer = await fetch(`${address}.json`);
    const index = answer.status === 200 && (await answer.json());
    const clip = index && (await fetch(`${address}.mp4`));
    const film = clip?.ok && (await clip.blob());
    if (address !== wanted) return;
    if (film) return begin(index, film);
  } catch {
    if (address !== wanted) return;
  }
  showState("missing");
  retry = setTimeout(() => panel.open ? load(address) : (wanted = null), RETRY_MS * (panel.dataset.live === "true" ? 1 : 4));
}

function begin(index, film) {
  times = index.frames_s;
  URL.revokeObjectURL(video.src);
  video.src = URL.createObjectURL(film);
  screen.style.setProperty("--shape", index.size_px[0] / index.size_px[1]);
  slider.max = times.length - 1;
  video.onloadedmetadata = () => {
    video.playbackRate = Number(speed.value);
    showState("ready");
    placeMarks();
    seek(firstFrom(shownAt() - BEFORE_CARD_S));
  };
}

/** Follows the round that the page shows. */
function refresh() {
  const address = drawing()?.dataset.clip ?? null;
  box.hidden = !address;
  if (address !== wanted) {
    clearTimeout(retry);
    video.pause();
    video.onloadedmetadata = null;
    [times, wanted, focusToken] = [[], panel.open ? address : null, null];
    box.classList.add("loading");
    if (wanted) load(wanted);
  }
  if (!times.length) return;
  placeMarks();
  draw();
}

function firstFrom(at) {
  const found = times.findIndex((time) => time >= at - 1e-4);
  return found < 0 ? times.length - 1 : found;
}

function placeMarks() {
  box.classList.remove("loading");
  for (const mark of box.querySelectorAll("[data-at]")) {
    mark.style.left = `${(100 * firstFrom(Number(mark.dataset.at))) / Math.max(1, times.length - 1)}%`;
  }
  stackMarks();
  centreOn(focusToken);
}

/** A mark that would cover another goes into the first row of its lane that has room. */
function stackMarks() {
  for (const lane of box.querySelectorAll(".lane")) {
    const rowEnds = [];
    for (const mark of lane.querySelectorAll("[data-at]")) {
      const { left, right } = mark.getBoundingClientRect();
      const row = [...rowEnds, -Infinity].findIndex((end) => end <= left);
      rowEnds[row] = right;
      mark.style.setProperty("--row", row);
    }
    lane.style.setProperty("--rows", rowEnds.length);
  }
}

function seek(to) {
  if (!times.length) return;
  video.pause();
  frame = Math.min(Math.max(to, 0), times.length - 1);
  video.currentTime = times[frame] - times[0] + INTO_FRAME_S;
  draw();
}

function draw() {
  const at = times[frame];
  for (const each of box.querySelectorAll("[data-from]")) each.classList.toggle("come", at >= Number(each.dataset.from) - 1e-4);
  slider.value = frame;
  box.style.setProperty("--played", frame / Math.max(1, times.length - 1));
  const digits = { minimumFractionDigits: 3, maximumFractionDigits: 3, signDisplay: "always" };
  clock.value = `${(at - shownAt()).toLocaleString(document.documentElement.lang, digits)} ${clock.dataset.unit}`;
  slider.setAttribute("aria-valuetext", clock.value);
  box.dispatchEvent(new Event("frame"));
}

function followPlay() {
  if (!times.length || (video.paused && !video.ended)) return;
  frame = Math.max(0, times.findLastIndex((time) => time <= times[0] + video.currentTime));
  draw();
  if (!video.ended) requestAnimationFrame(followPlay);
}

function togglePlay() {
  if (!video.paused) return stop();
  if (frame === times.length - 1) seek(0);
  video.play().catch(() => {}); // refused only when it is stopped again at once
}

for (const kind of ["play", "pause", "emptied"]) {
  video.addEventListener(kind, () => {
    box.classList.toggle("running", !video.paused);
    playButton.setAttribute("aria-label", playButton.dataset[video.paused ? "play" : "pause"]);
    if (kind === "play") followPlay();
  });
}
video.addEventListener("error", () => showState("broken"));
slider.addEventListener("input", () => seek(Number(slider.value)));
speed.addEventListener("change", () => (video.playbackRate = Number(speed.value)));
playButton.addEventListener("click", togglePlay);
zoomButton.addEventListener("click", () => zoomButton.setAttribute("aria-pressed", screen.classList.toggle("close-up")));

panel.addEventListener("toggle", () => (panel.open ? refresh() : stop()));

box.addEventListener("click", ({ target }) => {
  const mark = target.closest("[data-at]");
  const step = target.closest("[data-frames]");
  if (step) seek(frame + Number(step.dataset.frames));
  if (mark) seek(firstFrom(Number(mark.dataset.at)));
  if (mark?.dataset.on) centreOn(mark.dataset.on);
});

// Holding a step button down goes on stepping.
box.addEventListener("pointerdown", ({ target }) => {
  const frames = Number(target.closest("[data-frames]")?.dataset.frames);
  const again = () => {
    seek(frame + frames);
    repeat = setTimeout(again, REPEAT_EVERY_MS);
  };
  clearTimeout(repeat);
  if (frames) repeat = setTimeout(again, REPEAT_AFTER_MS);
});
for (const kind of ["pointerup", "pointercancel", "contextmenu"]) document.addEventListener(kind, () => clearTimeout(repeat));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isOurs = target === document.body || (box.contains(target) && !target.matches("select, summary"));
  if (!isOurs || !times.length || !panel.open || event.altKey || event.ctrlKey || event.metaKey) return;
  const way = { ArrowLeft: -1, ArrowRight: 1, ",": -1, ".": 1 }[key];
  if (way) seek(event.shiftKey ? firstFrom(times[frame] + way) : frame + way);
  else if (key === " " && !target.matches("button")) togglePlay();
  else return;
  event.preventDefault();
});

box.addEventListener("morphed", refresh);
addEventListener("resize", stackMarks);
refresh();
