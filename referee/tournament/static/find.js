// Narrows a page to the tables or rows that name a player. Not a module, so that it runs from a folder too.
(() => {
  const plain = (text) => text.normalize("NFC").toLocaleLowerCase().replace(/[’ʼ]/g, "'").trim();

  function narrow() {
    const wanted = plain(document.querySelector("#find")?.value ?? "");
    for (const item of document.querySelectorAll("[data-find]")) {
      item.classList.toggle("unfound", !plain(item.dataset.find).includes(wanted));
    }
  }

  document.addEventListener("input", (event) => event.target.id === "find" && narrow());
  document.addEventListener("morphed", narrow);
})();
