"""Ukrainian and English: each package's `words.toml`, and plurals."""

import tomllib
from dataclasses import dataclass
from importlib import resources
from typing import Literal

Language = Literal["en", "uk"]
Place = Language | Literal["terminal"]  # where words are shown; a language stands for the pages in it
LANGUAGES: dict[Language, str] = {"en": "English", "uk": "Українська"}

Phrase = str | list[str]  # a list holds the plural forms
# Their order, by Unicode's names: English has forms for 1 and 2, and Ukrainian for 1, 2 and 5.
PLURAL_FORMS: dict[Language, tuple[str, ...]] = {"en": ("one", "other"), "uk": ("one", "few", "many")}


def language_at(place: Place) -> Language:
    return "en" if place == "terminal" else place


def plural_form(language: Language, count: int) -> int:
    from babel import Locale  # only when needed, since most commands say no number

    return PLURAL_FORMS[language].index(Locale(language).plural_form(count))


@dataclass(frozen=True)
class Words:
    """Every phrase in both languages, from lines such as `wins.en = "{name} wins"`."""

    phrases: dict[str, dict[str, Phrase]]

    @classmethod
    def of(cls, *packages: str) -> "Words":
        """Read each package's `words.toml`."""
        texts = (resources.files(package).joinpath("words.toml").read_text("utf-8") for package in packages)
        return cls({key: phrase for text in texts for key, phrase in tomllib.loads(text).items()})

    def say(self, place: Place, key: str, /, **values: object) -> str:
        """Plain text. The value `n` picks the plural form. The terminal falls back on `en`."""
        language = language_at(place)
        phrase = self.phrases[key].get(place) or self.phrases[key][language]
        if isinstance(phrase, list):
            phrase = phrase[plural_form(language, int(str(values["n"])))]
        return phrase.format(**values)
