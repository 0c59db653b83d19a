// The referee's calls as chimes, speech and recordings. Only a voice on this device is used, unless somebody asks for another.

import { chime, isAwake, loadClip, playClip, stopClip, wake } from "./chimes.js";

const LONGEST_CALL_MS = 10000; // some speech engines never report the end
const VOICES_LOAD_MS = 1500; // browsers list their voices a moment after the page has loaded

const menu = document.getElementById("sound");
const tellAll = document.getElementById("tell-all");
const language = document.documentElement.lang;
const otherTabs = new BroadcastChannel("sound");

let wish = localStorage.getItem("sound") ?? (localStorage.getItem("voice") === "off" ? "off" : menu?.dataset.default);
let mode = "off"; // the wish, as far as this device can meet it
let voicesAreListed = false;
let hasTheFloor = false; // of several tabs, the one that was last looked at makes the sound
let maySpeak = false;
let said = null;
let wasRacing = false;
let queue = Promise.resolve();
let hushes = 0;

const spokenLanguage = (choice) => (choice === "english" ? "en" : language);

function voiceFor(choice) {
  const wanted = spokenLanguage(choice);
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.lang.toLowerCase().split(/[-_]/)[0] === wanted && voice.localService === (choice !== "online"),
  );
  return voices.find((voice) => voice.default) ?? voices[0];
}

const recordings = () => [...document.querySelectorAll(".recorded[data-clip]")].map((row) => row.dataset.clip);

function canMeet(choice) {
  if (choice === "recorded") return recordings().length > 0;
  if (choice === "chimes" || choice === "off") return true;
  return Boolean(voiceFor(choice)) && !(choice === "english" && language === "en");
}

function showChoices() {
  mode = [wish, "voice", "recorded", "chimes"].find(canMeet);
  for (const option of menu.options) option.hidden = option.disabled = !canMeet(option.value);
  menu.value = mode;
  tellAll.parentElement.hidden = mode === "recorded";
  const notice = document.getElementById("no-voice");
  notice.hidden = !voicesAreListed || canMeet(wish) || mode !== "chimes";
  for (const button of notice.querySelectorAll("button[value]")) button.hidden = !canMeet(button.value);
  document.getElementById("wake").hidden = mode === "off" || isAwake();
}

function choose(choice) {
  localStorage.setItem("sound", (wish = choice));
  hush();
  wake(showChoices);
  showChoices();
}

function chooseAndGreet(choice) {
  choose(choice);
  play({ chimes: ["good"], text: mode === "english" ? menu.dataset.helloEnglish : menu.dataset.hello });
}

/** Whoever has just made a recording wants the referee to use it. */
export async function hearRecording(clip, isNew = false) {
  choose(isNew ? "recorded" : wish);
  const buffer = await loadClip(clip);
  if (buffer) playClip(buffer);
}

function speak(call) {
  // An utterance without a voice would get the browser's own choice, which may be an online one.
  const voice = !["chimes", "off"].includes(mode) && voiceFor(mode);
  if (!voice || !call.text) return null;
  const utterance = new SpeechSynthesisUtterance(call.text);
  Object.assign(utterance, { voice, lang: voice.lang });
  return new Promise((resolve) => {
    utterance.onend = utterance.onerror = resolve;
    setTimeout(resolve, LONGEST_CALL_MS);
    speechSynthesis.speak(utterance);
  });
}

/** An iPhone drops all speech until some has been asked for during a tap. Nothing at all will do. */
function allowSpeech() {
  if (!maySpeak) window.speechSynthesis?.speak(new SpeechSynthesisUtterance(""));
  maySpeak = true;
}

/** A piece without a recording is left to the device's voice, or else to its chime. */
function stepFor(piece) {
  const [turn, loading] = [hushes, recordings().includes(piece.clip) && loadClip(piece.clip)];
  return async () => {
    const buffer = await loading;
    if (turn !== hushes) return null;
    return buffer ? playClip(buffer) : (speak(piece) ?? (piece.chime !== null && chime(piece.chime)));
  };
}

function play(call) {
  const turn = hushes;
  const isPieced = mode === "recorded" && call.pieces?.length;
  const steps = isPieced ? call.pieces.map(stepFor) : [...call.chimes.map((which) => () => chime(which)), () => speak(call)];
  for (const step of steps) queue = queue.then(() => turn === hushes && mode !== "off" && step()).catch(() => {});
}

export function hush() {
  hushes += 1;
  stopClip();
  queue = Promise.resolve();
  window.speechSynthesis?.cancel();
}

function takeTheFloor() {
  if (document.hidden) return;
  hasTheFloor = true;
  otherTabs.postMessage("taken");
}

/** Whether this tab is the one that players hear, so that it must follow the game even while hidden. */
export const isHeard = () => hasTheFloor && mode !== "off" && isAwake();

/** Plays the calls that are new. Those made before the page began to follow the game pass in silence. */
export function announce(calls, isRacing, wasAway) {
  const fresh = said && !wasAway ? calls.filter((call) => !said.has(call.key)) : [];
  said = new Set(calls.map((call) => call.key));
  if (isRacing && !wasRacing) hush();
  wasRacing = isRacing;
  // Chimes alone are quick enough to tell everything.
  const length = mode === "chimes" || (tellAll?.checked && mode !== "recorded") ? "full" : "short";
  const wanted = fresh.filter((call) => (call.length ?? length) === length && call.language === spokenLanguage(mode));
  if (hasTheFloor) wanted.filter((call) => !isRacing || call.key === "camera_back").forEach(play);
}

if (menu) {
  menu.hidden = false;
  menu.addEventListener("change", () => chooseAndGreet(menu.value));
  tellAll.checked = localStorage.getItem("tell-all") === "true";
  tellAll.addEventListener("change", () => localStorage.setItem("tell-all", tellAll.checked));
  document.getElementById("recordings").addEventListener("morphed", showChoices);
  document.addEventListener("click", ({ target }) => {
    takeTheFloor();
    allowSpeech();
    if (mode !== "off" || target.closest("[data-chime]")) wake(showChoices);
    if (target.closest("#no-voice button[value]")) chooseAndGreet(target.closest("button").value);
    if (target.closest("[data-chime]")) chime(Number(target.closest("[data-chime]").dataset.chime));
  });
  document.addEventListener("keydown", () => mode !== "off" && wake(showChoices));
  document.addEventListener("visibilitychange", takeTheFloor);
  otherTabs.onmessage = () => {
    hasTheFloor = false;
    document.dispatchEvent(new Event("unheard"));
  };
  window.speechSynthesis?.addEventListener("voiceschanged", showChoices);
  setTimeout(() => {
    voicesAreListed = true;
    showChoices();
  }, VOICES_LOAD_MS);
  takeTheFloor();
  if (wish !== "off") wake(showChoices);
  showChoices();
}
