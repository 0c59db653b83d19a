// Recording a name or a phrase: the microphone's sound, without the silence around it, goes to the referee.

import { showProblem } from "./problem.js";
import { pause, post } from "./requests.js";
import { hearRecording, hush } from "./voice.js";

const RATE_HZ = 16000; // as in voices.py
const LISTEN_MS = 3000;
const LONGEST_S = 2;
const WINDOW_S = 0.02;
const MARGIN_S = 0.06; // keeps a soft first or last sound
const MIN_SPEECH_S = 0.08; // anything shorter, such as the button's click, is no speech
const QUIET_SHARE = 0.1; // of the loudest speech
const MIN_LOUDNESS = 0.004;
const PEAK = 0.9 * 2 ** 15;

const panel = document.getElementById("voices");
let stop = null; // ends the recording that is under way

async function listen(onStart) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  try {
    const recorder = new MediaRecorder(stream);
    const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
    recorder.start();
    onStart();
    await Promise.race([pause(LISTEN_MS), new Promise((resolve) => (stop = resolve))]);
    recorder.stop();
    return await recorded;
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

async function samplesOf(blob) {
  try {
    return (await new OfflineAudioContext(1, 1, RATE_HZ).decodeAudioData(await blob.arrayBuffer())).getChannelData(0);
  } catch {
    return new Float32Array(); // it was stopped before any sound had come
  }
}

/** From the first lasting sound to the last, at full loudness. Empty if nothing was said. */
function speechIn(samples) {
  const [size, least, margin] = [WINDOW_S * RATE_HZ, Math.round(MIN_SPEECH_S / WINDOW_S), MARGIN_S * RATE_HZ];
  const loudness = Array.from({ length: Math.floor(samples.length / size) }, (_, n) =>
    Math.hypot(...samples.subarray(n * size, (n + 1) * size)) / Math.sqrt(size),
  );
  const lasting = loudness.slice(least - 1).map((_, n) => Math.min(...loudness.slice(n, n + least)));
  const floor = Math.max(MIN_LOUDNESS, QUIET_SHARE * Math.max(...lasting));
  const [first, last] = [lasting.findIndex((each) => each > floor), lasting.findLastIndex((each) => each > floor)];
  if (first < 0) return new Int16Array();
  const speech = samples.subarray(Math.max(0, first * size - margin), (last + least) * size + margin);
  const peak = speech.reduce((most, each) => Math.max(most, Math.abs(each)), 0);
  return Int16Array.from(speech, (each) => (each / peak) * PEAK);
}

async function record(row) {
  const { clip } = row.dataset;
  stop = () => {};
  hush();
  // The "edited" form keeps the list as it is, and so keeps the mark on the row.
  const show = (isOn) => [row.classList.toggle("listening", isOn), row.closest("form").classList.toggle("edited", isOn)];
  const sound = await listen(() => show(true)).catch(() => null);
  show(false);
  stop = null;
  if (!sound) return showProblem(panel.dataset.noMicrophone);
  const speech = speechIn(await samplesOf(sound));
  if (!speech.length) return showProblem(panel.dataset.silent);
  if (speech.length > LONGEST_S * RATE_HZ) return showProblem(panel.dataset.tooLong);
  if (await post(`/voices/${clip}`, new Blob([speech]))) hearRecording(clip, true);
}

panel?.addEventListener("click", ({ target }) => {
  const [button, row] = [target.closest("button"), target.closest("[data-clip]")];
  if (!button || !row) return;
  if (stop) stop();
  else if (button.value === "record") record(row);
  else if (button.value === "hear") hearRecording(row.dataset.clip);
  else post(`/voices/${row.dataset.clip}`, new Blob());
});

document.getElementById("offer-recording")?.addEventListener("click", () => {
  panel.open = true;
  panel.scrollIntoView();
});
