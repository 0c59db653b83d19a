// Who plays in a recording, for head starts and children. Its first frame shows where the hours lie.

import { fieldsOf, request } from "./requests.js";
import "./child.js";

const FIRST_GUESSES = [6, 12, 3, 9, 2, 8, 4, 10, 1, 7, 5, 11];

const [rows, template, adding, dial, known] = ["players", "player", "add-player", "dial", "known"].map((id) => document.getElementById(id));
const video = dial.querySelector("video");

function addRow() {
  const row = template.content.firstElementChild.cloneNode(true);
  row.elements.clock.value = FIRST_GUESSES[rows.children.length];
  rows.append(row);
  adding.hidden = rows.children.length === FIRST_GUESSES.length;
  return row;
}

/** Gives somebody from an earlier game the first row without a name, and the house rules that they last had. */
function seat({ name, is_child, head_start_s }) {
  const free = [...rows.children].find((row) => !row.elements.name.value.trim());
  const fields = (free ?? (adding.hidden ? null : addRow()))?.elements;
  if (!fields) return;
  const choice = [...fields.head_start_s.options].find((option) => Number(option.value) === head_start_s);
  if (!choice) fields.head_start_s.add(new Option(head_start_s));
  fields.name.value = name;
  fields.is_child.checked = is_child;
  fields.head_start_s.value = choice?.value ?? head_start_s;
  hideTheSeated();
}

function hideTheSeated() {
  const seated = players().map(({ name }) => name.toLowerCase());
  for (const button of known.children) button.hidden = seated.includes(button.value.toLowerCase());
  known.hidden = [...known.children].every((button) => button.hidden);
}

async function offerKnownPeople() {
  for (const person of (await request("/api/people")).people ?? []) {
    const button = Object.assign(document.createElement("button"), { type: "button", value: person.name });
    button.append(`+ ${person.name}`);
    button.addEventListener("click", () => seat(person));
    known.append(button);
  }
  hideTheSeated();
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
rows.addEventListener("input", hideTheSeated);
document.getElementById("seating").addEventListener("toggle", offerKnownPeople, { once: true });
addRow();
addRow();
