// Keeps what is under a finger where it is, while the answer to a tap changes the page above it.

const HOLD_MS = 10000; // longer than a slow connection takes to answer
const STEADIED = "#round details[id], #video, #holdings, #names";

let held = null;

const topOf = (id) => document.getElementById(id)?.getBoundingClientRect().top;

for (const kind of ["pointerdown", "keydown"]) {
  document.addEventListener(kind, ({ target }) => {
    const id = target.closest?.(STEADIED)?.id;
    held = id && { id, until: Date.now() + HOLD_MS };
  }, { capture: true });
}

/** Runs `change`, and scrolls by as much as it has moved the part that was touched last. */
export function steadily(change) {
  const id = held && Date.now() < held.until && held.id;
  const before = id && topOf(id);
  change();
  const shift = id && topOf(id) - before;
  if (shift) scrollBy(0, shift);
}
