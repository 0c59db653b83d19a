// A short tune for each player and for each signal, made by the browser itself, and recorded clips.

const NOTE_S = 0.13;
const RING_S = 0.45;
const PAUSE_S = 0.15;
const A4_HZ = 440;

// A waveform, then semitones from A4. Players differ in contour and in register, which any ear tells apart.
const PLAYERS = [
  ["sine", 3, 10],
  ["triangle", -2, -9],
  ["sine", 15, 15, 15],
  ["triangle", -5, 0, -5],
  ["sine", 19, 15, 10],
  ["triangle", -9, -5, -2, 3],
  ["sine", 22],
  ["triangle", -12, -12],
  ["sine", 12, 5, 12],
  ["triangle", 0, 12, 0, 12],
  ["sine", 7, 7, 19],
  ["triangle", 5, 5, -7],
];
const SIGNALS = {
  warning: ["sawtooth", -21, -22],
  question: ["square", -6, 0],
  good: ["square", 3, 3],
  won: ["square", 3, 7, 10, 15, 10, 15],
};
const LOUDNESS = { sine: 0.35, triangle: 0.45, square: 0.08, sawtooth: 0.15 };

let audio = null;
let playing = null; // a clip

/** Browsers keep a page silent until somebody has tapped it. */
export function wake(onChange) {
  audio ??= new AudioContext();
  audio.onstatechange = onChange;
  if (audio.state !== "running") audio.resume();
}

export const isAwake = () => audio?.state === "running";

/** Plays a player's number or a signal's name. Resolves when the next sound may follow. */
export function chime(which) {
  if (!isAwake()) return Promise.resolve();
  const [wave, ...notes] = SIGNALS[which] ?? PLAYERS[which % PLAYERS.length];
  const shift = SIGNALS[which] ? 0 : 6 * Math.floor(which / PLAYERS.length);
  const start = audio.currentTime + 0.02;
  notes.forEach((note, n) => ring(wave, note + shift, start + n * NOTE_S));
  // The sound card's clock keeps time in a hidden tab, whose timers are slowed down.
  const timer = new ConstantSourceNode(audio, { offset: 0 });
  timer.connect(audio.destination);
  timer.start();
  timer.stop(start + notes.length * NOTE_S + PAUSE_S);
  return new Promise((resolve) => (timer.onended = resolve));
}

/** Resolves to the recording, or to null if it cannot be had. */
export async function loadClip(clip) {
  try {
    return await audio.decodeAudioData(await (await fetch(`/voices/${clip}`)).arrayBuffer());
  } catch {
    return null;
  }
}

export function playClip(buffer) {
  if (!isAwake()) return Promise.resolve();
  const source = (playing = new AudioBufferSourceNode(audio, { buffer }));
  source.connect(audio.destination);
  source.start();
  return new Promise((resolve) => (source.onended = resolve));
}

export const stopClip = () => playing?.stop();

function ring(type, note, at) {
  const tone = new OscillatorNode(audio, { type, frequency: A4_HZ * 2 ** (note / 12) });
  const volume = new GainNode(audio, { gain: 0 });
  volume.gain.setValueAtTime(0, at);
  volume.gain.linearRampToValueAtTime(LOUDNESS[type], at + 0.01);
  volume.gain.exponentialRampToValueAtTime(0.001, at + RING_S);
  tone.connect(volume).connect(audio.destination);
  tone.start(at);
  tone.stop(at + RING_S);
}
