// Whether somebody is in the middle of correcting a round, which must then stay on show while play goes on.

const ABANDONED_MS = 90000;
const ROUND = "#round, #finish, #history, #video";

let touchedAt = -Infinity;

for (const kind of ["pointerdown", "keydown", "input"]) {
  document.addEventListener(kind, ({ target }) => {
    if (target.closest?.(`${ROUND}, [data-look]`)) touchedAt = Date.now();
  });
}

/** One tap on the latest round is over at once. Going to an earlier round, or unfolding a list, is not. */
export function isCorrecting() {
  const isAtWork = new URLSearchParams(location.search).has("round") || document.querySelector(`:is(${ROUND}) details[open]`);
  return Boolean(isAtWork) && Date.now() - touchedAt < ABANDONED_MS;
}
