// Asking the home page's server for something, and showing why if it refuses.

import { request } from "./requests.js";

const problem = document.getElementById("problem");

export function showProblem(text) {
  problem.textContent = text && `⚠ ${text}`;
  problem.hidden = !text;
  if (text) problem.scrollIntoView({ block: "nearest" });
}

/** Returns the server's answer, or null once the reason is on show. */
export async function ask(path, fields) {
  const answer = await request(path, fields);
  showProblem(answer.error ?? "");
  return answer.error ? null : answer;
}

/** The named inputs of a form or a fieldset. A checkbox gives true or false. */
export function fieldsOf(group) {
  const inputs = [...group.elements].filter((input) => input.name && !input.matches("button"));
  return Object.fromEntries(inputs.map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]));
}
