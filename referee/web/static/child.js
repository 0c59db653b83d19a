// Ticking "child" brings a child's usual head start with it, and unticking takes that away again.

// In the capturing phase, so that a form which sends each change at once finds both fields set.
document.addEventListener(
  "input",
  ({ target }) => {
    if (target.name !== "is_child") return;
    const headStart = target.closest("label").nextElementSibling;
    const [none, usual] = [headStart.options[0], headStart.querySelector("[data-childs]")];
    if ((target.checked ? none : usual).selected) (target.checked ? usual : none).selected = true;
  },
  { capture: true },
);
