// The referee's calls as chimes and speech. Only a voice on this device is used, unless somebody asks for another.

import { chime, isAwake, wake } from "./chimes.js";

const LONGEST_CALL_MS = 10000; // some speech engines never report the end
const VOICES_LOAD_MS = 1500; // browsers list their voices a moment after the page has loaded

const menu = document.getElementById("sound");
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

function voiceFor(choice) {
  const wanted = choice === "english" ? "en" : language;
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.lang.toLowerCase().split(/[-_]/)[0] === wanted && voice.localService === (choice !== "online"),
  );
  return voices.find((voice) => voice.default) ?? voices[0];
}

function canMeet(choice) {
  if (choice === "chimes" || choice === "off") return true;
  return Boolean(voiceFor(choice)) && !(choice === "english" && language === "en");
}

function showChoices() {
  mode = [wish, "voice", "chimes"].find(canMeet);
  for (const option of menu.options) option.hidden = option.disabled = !canMeet(option.value);
  menu.value = mode;
  const notice = document.getElementById("no-voice");
  notice.hidden = !voicesAreListed || canMeet(wish) || mode === "voice";
  for (const button of notice.querySelectorAll("button")) button.hidden = !canMeet(button.value);
  document.getElementById("wake").hidden = mode === "off" || isAwake();
}

function choose(choice) {
  localStorage.setItem("sound", (wish = choice));
  hush();
  wake(showChoices);
  showChoices();
  play({ chimes: ["good"], text: menu.dataset.hello, english: menu.dataset.helloEnglish });
}

function speak(call) {
  // An utterance without a voice would get the browser's own choice, which may be an online one.
  const voice = ["voice", "english", "online"].includes(mode) && voiceFor(mode);
  if (!voice || !call.text) return null;
  const utterance = new SpeechSynthesisUtterance(voice.lang.startsWith("en") ? call.english : call.text);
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

function play(call) {
  const turn = hushes;
  const steps = [...call.chimes.map((which) => () => chime(which)), () => speak(call)];
  for (const step of steps) queue = queue.then(() => turn === hushes && mode !== "off" && step()).catch(() => {});
}

function hush() {
  hushes += 1;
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
  if (hasTheFloor) fresh.filter((call) => !isRacing || call.key === "camera_back").forEach(play);
}

if (menu) {
  menu.hidden = false;
  menu.addEventListener("change", () => choose(menu.value));
  document.addEventListener("click", ({ target }) => {
    takeTheFloor();
    allowSpeech();
    if (mode !== "off" || target.closest("[data-chime]")) wake(showChoices);
    if (target.closest("#no-voice button")) choose(target.closest("button").value);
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
