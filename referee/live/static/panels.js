// The panels that come from elsewhere than the game: the phone's QR code, and a tournament's round and clock.

import { showPart } from "./parts.js";
import { poll } from "./requests.js";

const PHONE_EVERY_MS = 1000;
const HALL_EVERY_MS = 500; // so that the clock skips no second

if (document.getElementById("phone")) {
  poll("/phone/panel", PHONE_EVERY_MS, async (answer) => showPart("phone", await answer.text()));
}

if (document.getElementById("hall")) {
  poll("/hall", HALL_EVERY_MS, async (answer) => {
    const { html, clock } = await answer.json();
    showPart("hall", html);
    document.querySelector("#hall [role=timer]").textContent = clock;
  });
}
