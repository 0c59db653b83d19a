// Sends a form as JSON until the server has answered, and says what came of it.

const GOOD_NEWS_MS = 8000; // a refusal stays until it is clicked or the next answer comes
const RETRY_MS = 2000;
const ANSWER_MS = 90000; // a connection that has died unnoticed is given up, and tried anew
const SECOND_TAP_MS = 600;

const said = document.querySelector("#said");
let fading = null;

export function say(text, isGood) {
  const notice = Object.assign(document.createElement("p"), { textContent: text });
  notice.className = `notice ${isGood ? "good" : "bad"}`;
  said.replaceChildren(...(text ? [notice] : []));
  clearTimeout(fading);
  if (isGood) fading = setTimeout(() => said.replaceChildren(), GOOD_NEWS_MS);
}

/** Every try has the same id, so the server carries it out once even if only its answer was lost. */
export async function deliver(path, fields, headers = {}) {
  const id = [...crypto.getRandomValues(new Uint32Array(4))].join("-");
  const request = { method: "POST", headers: { ...headers, "x-request": id }, body: JSON.stringify(fields) };
  const address = `${path}?lang=${document.documentElement.lang}`;
  try {
    for (;;) {
      try {
        const response = await fetch(address, { ...request, signal: AbortSignal.timeout?.(ANSWER_MS) });
        const text = await response.text();
        if (response.status >= 500) return { ok: false, error: said.dataset.fault };
        return { ok: response.ok, ...JSON.parse(text) };
      } catch {
        addEventListener("beforeunload", warn);
        say(said.dataset.offline, false);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  } finally {
    removeEventListener("beforeunload", warn);
  }

  function warn(event) {
    event.preventDefault();
  }
}

/** A form's named fields. Those marked data-list are gathered, unless their line's tick is off. */
export function plainFields(form, button) {
  const fields = button?.name ? { [button.name]: button.value } : {};
  for (const input of form.querySelectorAll("[name]:is(input:not([type=file]), textarea, select)")) {
    if (input.type === "checkbox") fields[input.name] = input.checked;
    else if (!("list" in input.dataset)) fields[input.name] = input.value;
    else if (input.closest("li")?.querySelector(".tick")?.checked ?? true) (fields[input.name] ??= []).push(input.value);
  }
  return fields;
}

/** Calls `handle(form, button)` for each form that is submitted, and for one submission of it at a time. */
export function onSubmit(handle) {
  document.body.classList.add("sends");
  const busy = new Set(); // not told by aria-busy, which a refresh takes off
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter: button } = event;
    if (form.method === "dialog") return;
    event.preventDefault();
    if (busy.has(form)) return;
    busy.add(form);
    form.ariaBusy = "true";
    await handle(form, button).catch(() => say(said.dataset.fault, false));
    form.ariaBusy = null;
    busy.delete(form);
  });
}

// The second tap of a double tap would land on whatever has just taken the button's place. Not every
// touch screen counts taps, so the spot is also covered for a moment.
document.addEventListener(
  "click",
  (event) => {
    if (!event.target.closest("button") || !event.detail) return;
    if (event.detail > 1) return event.preventDefault();
    const cover = Object.assign(document.createElement("div"), { className: "second-tap" });
    Object.assign(cover.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
    document.body.append(cover);
    setTimeout(() => cover.remove(), SECOND_TAP_MS);
  },
  true,
);

/** A dialog lies above that cover, so its buttons wait as long. */
export function holdBack(buttons) {
  for (const button of buttons) button.disabled = true;
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), SECOND_TAP_MS);
}

said.addEventListener("click", () => said.replaceChildren());
