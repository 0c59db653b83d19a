// A button or a form with data-post sends its fields, and the page goes where the answer says.

import { ask, fieldsOf } from "./requests.js";

async function act(source, button, fields = {}) {
  if (source.dataset.confirm && !confirm(source.dataset.confirm)) return;
  button.disabled = true;
  const answer = await ask(source.dataset.post, { ...JSON.parse(source.dataset.body ?? "{}"), ...fields });
  button.disabled = false;
  if (answer?.go) location.assign(answer.go);
  else if (answer) document.querySelector("main").replaceChildren(document.getElementById("goodbye").content);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-post]");
  if (button) act(button, button);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (!form.dataset.post) return;
  event.preventDefault();
  act(form, button, { ...fieldsOf(form), ...(button.name && { [button.name]: button.value }) });
});

// The Back button would otherwise show the games and jobs as they were.
addEventListener("pageshow", (event) => event.persisted && location.reload());
