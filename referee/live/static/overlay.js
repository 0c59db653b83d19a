import { follow } from "./parts.js";

follow("/overlay/events", "");
