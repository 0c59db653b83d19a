// Why a change was refused. The message stands in the flow of the page, under the control, so it covers nothing.

const problem = document.getElementById("problem");
const home = problem?.previousElementSibling;
let control = null;

for (const kind of ["click", "input", "pointerup"]) {
  document.addEventListener(kind, ({ target }) => (control = target), { capture: true });
}

/** Without a text, the message goes away. */
export function showProblem(text) {
  problem.hidden = !text;
  problem.querySelector("span").textContent = text ? `⚠ ${text}` : "";
  if (!text) return;
  const row = control?.isConnected && !problem.contains(control) && control.closest("main :is(ol, ul, .row, .picker, section)");
  (row || home).after(problem);
  problem.scrollIntoView({ block: "nearest" });
}

// A part that is shown anew drops the message, which then stands after it.
document.addEventListener("morphed", ({ target }) => problem && !problem.isConnected && target.after(problem));

problem?.querySelector("button").addEventListener("click", () => showProblem(""));
document.addEventListener("keydown", ({ key }) => problem && key === "Escape" && showProblem(""));
