import { follow } from "./parts.js";

const showLost = (isLost) => document.body.classList.toggle("lost", isLost);

follow("/overlay/events", "", () => showLost(false), () => showLost(true));
