// A button with data-guests lets phones look, and shows their QR code.

import { post } from "./requests.js";

document.addEventListener("click", async ({ target }) => {
  const path = target.closest("[data-guests]")?.dataset.guests;
  const answer = path && (await post(path, { admit: true }));
  if (!answer || document.querySelector("dialog.guests")) return;
  const dialog = Object.assign(document.createElement("dialog"), { className: "panel guests", innerHTML: answer.html });
  dialog.addEventListener("close", () => {
    if (dialog.returnValue === "dismiss") post(path, { admit: false });
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
});
