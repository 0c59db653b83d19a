// Spoken calls, by the browser's own voices.

const button = document.getElementById("voice");
let mode = "off"; // or "on", or "blocked" until the browser has seen a tap
let said = null;

function setMode(next) {
  mode = next;
  button.textContent = button.dataset[mode];
  button.setAttribute("aria-pressed", mode === "on");
}

function utter(text) {
  const utterance = new SpeechSynthesisUtterance(text);
  const language = document.documentElement.lang;
  utterance.lang = language;
  // Other voices send the text, with the players' names, to the browser's maker.
  const local = speechSynthesis.getVoices().find((voice) => voice.localService && voice.lang.startsWith(language));
  if (local) utterance.voice = local;
  utterance.onerror = (event) => event.error === "not-allowed" && setMode("blocked");
  speechSynthesis.speak(utterance);
}

/** Says the calls that are new. Each is [key, text]; those made before the page opened pass in silence. */
export function announce(calls, hush) {
  const fresh = calls.filter(([key]) => said && !said.has(key));
  said = new Set(calls.map(([key]) => key));
  if (mode !== "on") return;
  if (hush) speechSynthesis.cancel();
  else for (const [, text] of fresh) utter(text);
}

if (button && "speechSynthesis" in window) {
  button.hidden = false;
  setMode(localStorage.getItem("voice") ?? button.dataset.default);
  button.addEventListener("click", () => {
    setMode(mode === "on" ? "off" : "on");
    localStorage.setItem("voice", mode);
    speechSynthesis.cancel();
    if (mode === "on") utter(button.dataset.on);
  });
}
