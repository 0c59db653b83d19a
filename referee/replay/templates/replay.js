// The link's ?lang= decides, then the browser's own language, until a button is pressed.
(() => {
  const buttons = [...document.querySelectorAll("[data-language]")];
  // Each text with the name of a player whom nobody has named, as it stands in English.
  const numbered = new Map();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (/\bPlayer \d/.test(texts.currentNode.data)) numbered.set(texts.currentNode, texts.currentNode.data);
  // The page's title, a picture's description and a tooltip are in English, and data-uk holds the Ukrainian.
  const described = [...document.querySelectorAll("[data-uk]")].map((each) => {
    const name = { TITLE: "text", IMG: "alt" }[each.tagName] ?? "title";
    return [each, name, each[name]];
  });
  function speak(language) {
    for (const [each, name, english] of described) each[name] = language === "uk" ? each.dataset.uk : english;
    for (const [node, text] of numbered) node.data = language === "uk" ? text.replace(/\bPlayer (?=\d)/g, "Гравець ") : text;
    document.documentElement.lang = language;
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.language === language);
  }
  for (const button of buttons) button.addEventListener("click", () => speak(button.dataset.language));
  const wish = new URLSearchParams(location.search).get("lang") ?? navigator.language;
  speak(wish.startsWith("uk") ? "uk" : "en");
})();
