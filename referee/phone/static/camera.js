// The phone's page: films for as long as it is on the screen, and shows what the referee sees.

import { poll } from "./requests.js";
import { Outbox, Take } from "./outbox.js";

// WebKit, which every browser on an iPhone is, forces a key frame for each piece and sends no less than a second.
const PIECE_MS = navigator.vendor.startsWith("Apple") ? 1100 : 100;
const SETTLE_MS = 300; // for the picture to turn with the screen, or for the other track to be muted too
const VIEW_EVERY_MS = 1500;
const RETRY_MS = 1000;
const KEY_FRAME_EVERY_MS = 2000; // a round's clip is copied from the recording, and can start only at one
const BITS_A_PIXEL = 0.12;
const [LEAST_BITS_HZ, MOST_BITS_HZ] = [5e6, 12e6];
// Phones encode H.264 in hardware. Safari long wrote nothing but MP4.
const FORMATS = ["video/webm;codecs=h264", "video/mp4;codecs=avc1", "video/webm;codecs=vp8", "video/mp4", "video/webm"];
// Filters for speech would take a slap for noise.
const RAW_SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const NEEDS_A_TAP = ["interrupted", "lapsed", "forbidden", "no_camera", "replaced"];

const element = (id) => document.getElementById(id);
const video = document.querySelector("video");
const address = location.pathname.replace(/\/$/, "");
const outbox = new Outbox(`${address}/chunks`, onNews);
const formats = FORMATS.filter((format) => window.MediaRecorder?.isTypeSupported(format));
let mode = JSON.parse(element("chosen").dataset.mode); // what the computer can keep up with
let state = "asking";
let stream = null;
let filming = null; // the recorder and its take
let isOpening = false;
let wasAllowed = false; // since the last tap. An iPhone forgets it after a minute's lock, and asks only in a tap
let settling;

function show(newState) {
  document.body.dataset.state = state = newState;
  for (const line of element("states").children) line.hidden = line.dataset.state !== state;
  element("again").hidden = !NEEDS_A_TAP.includes(state);
  if (state !== "filming") showView({ verdict: "unknown", text: "", notes: [] });
}

function showView({ verdict, text, notes }) {
  document.body.dataset.verdict = verdict;
  if (element("verdict").textContent !== text) element("verdict").textContent = text;
  element("notes").replaceChildren(...notes.map((note) => Object.assign(document.createElement("li"), { textContent: note })));
}

function onView(view) {
  showView(view);
  element("chosen").textContent = view.chosen;
  if (Object.keys(mode).every((key) => view.mode[key] === mode[key])) return;
  mode = view.mode;
  start();
}

async function openCamera() {
  const frameRate = { ideal: mode.fps, max: mode.fps + 1 };
  const picture = { facingMode: "environment", width: { ideal: mode.width }, height: { ideal: mode.height }, frameRate };
  try {
    return await navigator.mediaDevices.getUserMedia({ video: picture, audio: RAW_SOUND });
  } catch {
    return await navigator.mediaDevices.getUserMedia({ video: picture }); // the game can be judged in silence
  }
}

async function start() {
  if (isOpening || document.hidden) return;
  stop("asking");
  if (!formats.length || !navigator.mediaDevices) return show("unsupported");
  isOpening = true;
  try {
    video.srcObject = stream = await openCamera();
    await video.play().catch(() => {}); // the picture's size is known from here on
  } catch (error) {
    return show(error.name !== "NotAllowedError" ? "no_camera" : wasAllowed ? "lapsed" : "forbidden");
  } finally {
    isOpening = false;
  }
  wasAllowed = true;
  if (document.hidden || !stream) return stop("paused");
  stream.getVideoTracks()[0].onended = () => setTimeout(start, RETRY_MS); // a call or another app took it
  for (const track of stream.getTracks()) track.onmute = track.onunmute = onMuting;
  record();
  stayAwake();
}

/** A call or Siri mutes the tracks, and the recorder's clock stops with the sound. A new take gets the true time. */
function onMuting() {
  endTake();
  clearTimeout(settling);
  settling = setTimeout(record, SETTLE_MS);
}

function stop(newState) {
  endTake();
  for (const track of stream?.getTracks() ?? []) track.stop();
  stream = null;
  show(newState);
}

function record() {
  endTake();
  if (!stream) return;
  const live = new MediaStream(stream.getTracks().filter((track) => !track.muted));
  if (!live.getVideoTracks().length) return show("interrupted");
  const hasSound = live.getAudioTracks().length > 0;
  element("no-sound").hidden = hasSound;
  const { width, height, frameRate = 30 } = live.getVideoTracks()[0].getSettings();
  const bits = Math.min(Math.max(width * height * frameRate * BITS_A_PIXEL || 0, LEAST_BITS_HZ), MOST_BITS_HZ);
  const take = new Take(quarterTurns());
  try {
    const recorder = new MediaRecorder(live, { mimeType: hasSound ? withSound(formats[0]) : formats[0], videoBitsPerSecond: bits, audioBitsPerSecond: 128_000, videoKeyFrameIntervalDuration: KEY_FRAME_EVERY_MS });
    recorder.ondataavailable = ({ data }) => outbox.add(take, data);
    recorder.onerror = () => onNews("unreadable", take);
    // A recorder also stops by itself, when its tracks end or change.
    recorder.onstop = () => take === filming?.take && setTimeout(start, RETRY_MS);
    recorder.start(PIECE_MS);
    filming = { recorder, take };
  } catch {
    return tryAnotherFormat();
  }
  element("mode").textContent = `${width}×${height} · ${Math.round(frameRate)} ${element("mode").dataset.unit}`;
}

function withSound(format) {
  const both = `${format},${format.includes("webm") ? "opus" : "mp4a.40.2"}`;
  return format.includes("codecs") && MediaRecorder.isTypeSupported(both) ? both : format;
}

function endTake() {
  const recorder = filming?.recorder;
  filming = null;
  if (recorder?.state === "recording") recorder.stop();
}

function tryAnotherFormat() {
  formats.push(formats.shift());
  endTake();
  setTimeout(() => filming || record(), RETRY_MS);
}

/** A phone that lies flat turns its screen at a nudge, and its picture with it. The referee turns it back. */
function quarterTurns() {
  const turns = ((screen.orientation?.angle ?? window.orientation ?? 0) + 360) / 90;
  const followsScreen = video.videoHeight > video.videoWidth === (turns % 2 === 0);
  return matchMedia("(pointer: coarse)").matches && followsScreen ? (turns + 3) % 4 : 0;
}

function onNews(news, take) {
  if (news === "stale" || news === "replaced") return stop(news);
  if (news === "sent" && filming && state !== "filming") show("filming");
  if (news === "waiting" && filming) show("waiting");
  if (take !== filming?.take) return;
  if (news === "unreadable") tryAnotherFormat();
  if (news === "overflowed") record();
}

async function stayAwake() {
  const lock = await navigator.wakeLock?.request("screen").catch(() => null);
  element("may-sleep").hidden = Boolean(lock);
}

document.addEventListener("visibilitychange", () => {
  if (state === "replaced" || state === "stale") return;
  if (document.hidden) stop("paused");
  else start();
});
// Safari keeps the screen awake only if asked during a tap.
document.addEventListener("click", () => stream && stayAwake());
const onTurn = () => setTimeout(() => filming && filming.take.turns !== quarterTurns() && record(), SETTLE_MS);
video.addEventListener("resize", onTurn);
screen.orientation?.addEventListener("change", onTurn);
element("again").addEventListener("click", () => {
  wasAllowed = false;
  start();
});
start();

const isFilming = () => state === "filming";
poll(`${address}/view`, VIEW_EVERY_MS, (answer) => answer.json().then((view) => isFilming() && onView(view)), isFilming);
