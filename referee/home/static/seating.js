// Who plays in a recording, for head starts and children. Its first frame shows where the hours lie.

import { fieldsOf } from "./requests.js";
import "./child.js";

const FIRST_GUESSES = [6, 12, 3, 9, 2, 8, 4, 10, 1, 7, 5, 11];

const [rows, template, adding, dial] = ["players", "player", "add-player", "dial"].map((id) => document.getElementById(id));
const video = dial.querySelector("video");

function addRow() {
  const row = template.content.firstElementChild.cloneNode(true);
  row.elements.clock.value = FIRST_GUESSES[rows.children.length];
  rows.append(row);
  adding.hidden = rows.children.length === FIRST_GUESSES.length;
  return row;
}

/** A row that has a house rule but no name is a player all the same. */
export function players() {
  const filled = [...rows.children].map(fieldsOf).filter((row) => row.name.trim() || row.is_child || row.head_start_s);
  return filled.map((row, index) => ({ ...row, name: row.name.trim() || `Player ${index + 1}` }));
}

/** A file that this browser cannot play shows nothing. */
export function showFirstFrame(file) {
  dial.hidden = true;
  URL.revokeObjectURL(video.src);
  if (file) video.src = URL.createObjectURL(file);
}

video.addEventListener("loadeddata", () => (dial.hidden = false));
adding.addEventListener("click", () => addRow().elements.name.focus());
addRow();
addRow();
