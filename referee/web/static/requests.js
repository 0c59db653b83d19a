// Asking the page's server for something.

import { showProblem } from "./problem.js";

let sending = Promise.resolve();

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function inLanguage(path) {
  const url = new URL(path, location.href);
  url.searchParams.set("lang", document.documentElement.lang);
  return url;
}

/** Posts `fields` as JSON or as the Blob that they are, or without them only asks. Resolves to the answer, which has `error` if it is a refusal. */
export async function request(path, fields) {
  const body = fields instanceof Blob ? fields : JSON.stringify(fields);
  try {
    return await (await fetch(inLanguage(path), fields && { method: "POST", body })).json();
  } catch {
    return { error: document.getElementById("problem").dataset.offline };
  }
}

/** Resolves to the answer, or to null once the reason for a refusal is on show. */
export async function ask(path, fields) {
  const answer = await request(path, fields);
  showProblem(answer.error);
  return answer.error ? null : answer;
}

/** Asks for changes one at a time, so that a slow connection cannot change their order. */
export const post = (path, fields) => (sending = sending.then(() => ask(path, fields)));

/** Fetches `path` again and again, while the tab is in view and it `isWanted`. */
export async function poll(path, everyMs, onAnswer, isWanted = () => true) {
  for (;;) {
    try {
      const answer = !document.hidden && isWanted() && (await fetch(inLanguage(path)));
      if (answer.status === 200) await onAnswer(answer);
    } catch {
      // The camera or the server is away, which the page already says.
    }
    await pause(everyMs);
  }
}

/** The named inputs of a form or a fieldset. */
export function fieldsOf(group) {
  const inputs = [...group.elements].filter((input) => input.name && !input.matches("button"));
  return Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
}

export function valueOf(input) {
  if (input.type === "checkbox") return input.checked;
  return "number" in input.dataset ? Number(input.value) : input.value;
}
