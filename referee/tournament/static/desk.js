// Sends the desk's forms as JSON, and says what came of each.
import { refresh } from "./refresh.js";

const GOOD_NEWS_MS = 8000; // a refusal stays until it is clicked or the next answer comes
const RECORD = "game.jsonl";

const said = document.querySelector("#said");
let fading = null;

function say(text, isGood) {
  const notice = Object.assign(document.createElement("p"), { textContent: text });
  notice.className = `notice ${isGood ? "good" : "bad"}`;
  said.replaceChildren(...(text ? [notice] : []));
  clearTimeout(fading);
  if (isGood) fading = setTimeout(() => said.replaceChildren(), GOOD_NEWS_MS);
}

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
  const fields = { [button.name]: button.value };
  for (const input of form.querySelectorAll("input, textarea")) {
    if (input.webkitdirectory) Object.assign(fields, await gameIn([...input.files]));
    else if (input.type === "file") fields[input.name] ??= input.files[0] && (await base64(input.files[0]));
    else if (input.type === "checkbox") fields[input.name] = input.checked;
    else if ("list" in input.dataset) (fields[input.name] ??= []).push(input.value);
    else fields[input.name] = input.value;
  }
  return fields;
}

async function send(form, button) {
  const card = form.parentElement.id;
  const response = await fetch("/api/desk", {
    method: "POST",
    headers: { "x-organiser": encodeURIComponent(localStorage.organiser ?? "") },
    body: JSON.stringify(await fieldsOf(form, button)),
  });
  const answer = await response.json();
  if (response.ok) {
    await refresh();
    form.reset();
    // With a pile of slips to enter, typing goes on at the next table that waits.
    if (button.value === "scores") document.querySelector(`#${card} ~ :not(.entered) [name=tokens]`)?.focus();
  }
  say(response.ok ? answer.said.join("\n") : answer.error, response.ok);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  if (form.ariaBusy || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  form.ariaBusy = "true";
  await send(form, button).catch(() => say(said.dataset.offline, false));
  form.ariaBusy = null;
});

const recallOrganiser = () => (document.querySelector("#organiser").value = localStorage.organiser ?? "");
document.addEventListener("input", ({ target }) => target.id === "organiser" && (localStorage.organiser = target.value));
document.addEventListener("refreshed", recallOrganiser);
said.addEventListener("click", () => said.replaceChildren());
recallOrganiser();
