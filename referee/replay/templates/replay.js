// The link's ?lang= decides, then the browser's own language, until a button is pressed.
(() => {
  const buttons = [...document.querySelectorAll("[data-language]")];
  function speak(language) {
    document.documentElement.lang = language;
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.language === language);
  }
  for (const button of buttons) button.addEventListener("click", () => speak(button.dataset.language));
  const wish = new URLSearchParams(location.search).get("lang") ?? navigator.language;
  speak(wish.startsWith("uk") ? "uk" : "en");
})();
