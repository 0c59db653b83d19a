// Asking the home page's server for something, and showing why if it refuses.

const problem = document.getElementById("problem");

export function showProblem(text = problem.dataset.offline) {
  problem.textContent = text && `⚠ ${text}`;
  problem.hidden = !text;
  if (text) problem.scrollIntoView({ block: "nearest" });
}

/** Returns the server's answer, or null once the reason is on show. */
export async function ask(path, fields) {
  try {
    const answer = await fetch(`${path}?lang=${document.documentElement.lang}`, fields && { method: "POST", body: JSON.stringify(fields) });
    const body = await answer.json();
    showProblem(answer.ok ? "" : body.error);
    return answer.ok ? body : null;
  } catch {
    showProblem();
    return null;
  }
}

/** The named inputs of a form or a fieldset. A checkbox gives true or false. */
export function fieldsOf(group) {
  const inputs = [...group.elements].filter((input) => input.name && !input.matches("button"));
  return Object.fromEntries(inputs.map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]));
}
