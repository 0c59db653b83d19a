// Sends the desk's forms as JSON, and says what came of each.
import { refresh } from "./refresh.js";
import { deliver, holdBack, onSubmit, plainFields, say } from "./sending.js";
import "./child.js";

const RECORD = "game.jsonl";

const dialog = document.querySelector("#dialog");
const roundsSeated = () => document.querySelector("#content").dataset.rounds;
let rounds = roundsSeated();
let previewed = null; // the roster's form and its request, while its lines are in the dialog
let dialogs = Promise.resolve();

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: reject });
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });
}

// The folder may hold earlier games in folders of their own, so the topmost record is meant.
async function gameIn(files) {
  const records = files.filter((file) => file.name === RECORD);
  const [record] = records.sort((a, b) => a.webkitRelativePath.length - b.webkitRelativePath.length);
  if (!record) return {};
  const folder = record.webkitRelativePath.replace(/jsonl$/, "evidence/");
  const pictures = files.filter((file) => file.webkitRelativePath === folder + file.name && /^\w.*\.json$/.test(file.name));
  const evidence = await Promise.all(pictures.map(async (file) => [file.name, await base64(file)]));
  return { file: await base64(record), evidence: Object.fromEntries(evidence) };
}

async function fieldsOf(form, button) {
  const fields = plainFields(form, button);
  for (const input of form.querySelectorAll("[type=file]")) {
    if (input.webkitdirectory) Object.assign(fields, await gameIn([...input.files]));
    else fields[input.name] ??= input.files[0] && (await base64(input.files[0]));
  }
  return fields;
}

/** Resolves to the value of the button that closed it. After an outage several may be due, so they queue. */
function show(html) {
  const open = (resolve) => {
    Object.assign(dialog, { innerHTML: html, returnValue: "" });
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
    dialog.showModal();
    holdBack(dialog.querySelectorAll(".primary"));
  };
  return (dialogs = dialogs.then(() => new Promise(open)));
}

async function send(form, button) {
  const card = form.parentElement.id;
  const fields = await fieldsOf(form, button);
  const ask = (more) => deliver("/api/desk", { ...fields, ...more }, { "x-organiser": encodeURIComponent(localStorage.organiser ?? "") });
  let answer = await ask();
  while (answer.confirm) {
    say("");
    if (!(await show(answer.dialog))) return;
    answer = await ask({ confirmed: answer.confirm });
  }
  if (answer.dialog) {
    say("");
    previewed = { form, ask };
    return show(answer.dialog);
  }
  if (dialog.contains(form)) {
    if (!answer.ok) return refuse(answer);
    dialog.close();
    previewed.form.reset();
  }
  if (answer.ok) {
    const typing = form.querySelector("input:focus");
    typing?.blur(); // or the refresh would spare it
    await refresh();
    form.reset();
    typing?.focus();
    // With a pile of slips to enter, typing goes on at the next table that waits.
    if (button.value === "scores") document.querySelector(`#${card} ~ :not(.entered) [name=tokens]`)?.focus();
  }
  say(answer.ok ? answer.said.join("\n") : answer.error, answer.ok);
}

// Only the lines are replaced, and only by the answer to the latest choice.
async function readColumns(form) {
  const asked = (previewed.latest = previewed.ask(plainFields(form)));
  const answer = await asked;
  if (asked !== previewed.latest) return;
  if (!answer.ok) return refuse(answer);
  dialog.querySelector("#lines").replaceWith(new DOMParser().parseFromString(answer.dialog, "text/html").querySelector("#lines"));
}

function refuse({ error }) {
  Object.assign(dialog.querySelector("[role=alert]"), { textContent: error, hidden: false });
}

// An earlier round's forms must not stay on show once another round is seated.
function followTheRounds() {
  if (rounds === roundsSeated()) return;
  rounds = roundsSeated();
  const address = new URL(location.href);
  if (!address.searchParams.has("round")) return;
  address.searchParams.delete("round");
  history.replaceState(null, "", address);
  refresh();
}

function recallOrganiser() {
  const input = document.querySelector("#organiser");
  // On a slow connection a name can be typed before this script has loaded.
  if (input?.value) localStorage.organiser = input.value;
  else if (input) input.value = localStorage.organiser ?? "";
}

dialog.addEventListener("click", ({ target }) => target.matches("[data-close]") && dialog.close());
dialog.addEventListener("input", ({ target }) => {
  if (target.form.id === "columns") return readColumns(target.form);
  if (target.matches("[data-list]")) target.parentElement.querySelector(".tick").checked = true;
  dialog.querySelector(".count").textContent = dialog.querySelectorAll("#lines .tick:checked").length;
});
document.addEventListener("input", ({ target }) => target.id === "organiser" && (localStorage.organiser = target.value));
document.addEventListener("morphed", recallOrganiser);
document.addEventListener("morphed", followTheRounds);
onSubmit(send);
recallOrganiser();
