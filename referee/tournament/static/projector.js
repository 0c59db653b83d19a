// Cuts each slide into screenfuls, and turns through them.

const SCREEN_MS = 10000; // long enough to find one's name
const ROUNDING_PX = 1;
const SMALLEST_PODIUM = 0.3;

let screens = [];
let at = 0;
let timer = null;

const slides = () => [...document.querySelectorAll(".slide")];
const itemsOf = (slide) => [...(slide.querySelector(".items")?.children ?? [])];

function show({ slide, from, to }) {
  for (const other of slides()) other.hidden = other !== slide;
  itemsOf(slide).forEach((item, index) => (item.hidden = index < from || index >= to));
}

function overflows(item) {
  const box = item.getBoundingClientRect();
  const room = item.parentElement.getBoundingClientRect();
  return box.bottom > room.bottom + ROUNDING_PX || box.right > room.right + ROUNDING_PX;
}

// A podium cannot be cut into screenfuls, and shared places make it taller.
function shrinkToFit(slide) {
  const podium = slide.querySelector(".podium");
  if (!podium) return;
  for (let scale = 1; scale > SMALLEST_PODIUM; scale *= 0.9) {
    podium.style.zoom = scale;
    if (!overflows(podium)) return;
  }
}

function screensOf(slide) {
  const items = itemsOf(slide);
  const found = [];
  let from = 0;
  do {
    show({ slide, from, to: items.length });
    const cut = items.findIndex((item, index) => index > from && overflows(item));
    const to = cut < 0 ? items.length : cut;
    found.push({ slide, from, to });
    from = to;
  } while (from < items.length);
  shrinkToFit(slide);
  return found;
}

function turn(steps) {
  at = (at + steps + screens.length) % screens.length;
  show(screens[at]);
  document.querySelector("#page").textContent = `${at + 1} / ${screens.length}`;
}

function layOut() {
  screens = slides().flatMap(screensOf);
  turn(0);
}

function keepTurning() {
  clearInterval(timer);
  if (document.querySelector("#paused").hidden) timer = setInterval(turn, SCREEN_MS, 1);
}

document.addEventListener("keydown", ({ key }) => {
  const paused = document.querySelector("#paused");
  if (key === " ") paused.hidden = !paused.hidden;
  turn({ ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[key] ?? 0);
  keepTurning();
});
document.addEventListener("morphed", layOut);
window.addEventListener("resize", layOut);
layOut();
keepTurning();
