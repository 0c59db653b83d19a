// Steps through a photo finish. It listens on the document, so a finish may be added at any time.
(() => {
  function show(finish) {
    const frames = [...finish.querySelectorAll(".finish-frames img")];
    const shown = frames[finish.querySelector("input").value];
    for (const frame of frames) frame.hidden = frame !== shown;
    finish.querySelector("output").value = shown.dataset.ms;
    for (const end of ["x1", "x2"]) finish.querySelector(".finish-cursor")?.setAttribute(end, shown.dataset.x);
  }

  document.addEventListener("input", ({ target }) => {
    if (target.matches(".finish input")) show(target.closest(".finish"));
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".finish [data-step]");
    if (!button) return;
    const finish = button.closest(".finish");
    finish.querySelector("input").stepUp(Number(button.dataset.step));
    show(finish);
  });
})();
