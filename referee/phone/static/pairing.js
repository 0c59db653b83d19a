// On the table page: keeps the panel with the phone's QR code up to date.

const EVERY_MS = 1000;
const panel = document.getElementById("phone");
let shown = null;

for (;;) {
  try {
    const answer = document.hidden ? null : await fetch(`/phone/panel?lang=${document.documentElement.lang}`);
    const html = answer?.ok ? await answer.text() : shown;
    if (html !== shown) panel.innerHTML = shown = html;
  } catch {
    // The referee is away, which the page already says.
  }
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
}
