"""What the page's templates share. Text goes in in both languages, and the style sheet shows one."""

import base64
from collections.abc import Callable
from functools import cache
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from referee.labels import captioner, labeller
from referee.languages import LANGUAGES, Language, Words
from referee.record.names import before_number
from referee.rules.outcome import Outcome
from referee.seats import default_number, shown_name, with_names_shown
from referee.words import Part, decided_by, house_rules, listed, minutes, phrase, say

# As many as finish.css defines. Beyond that they repeat, which is why names always stand beside them.
COLOUR_CLASS_COUNT = 8
WORDS = Words.of("referee.replay")


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("referee.replay"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(t=_label, phrase=_phrase, words=WORDS, asset=asset, shown_name=shown_name)
    environment.filters.update(
        jpeg=jpeg_url, minutes=minutes, initial=initial, name=_name, before_number=before_number
    )
    return environment


@cache
def asset(name: str) -> str:
    return resources.files("referee.replay").joinpath("templates", name).read_text(encoding="utf-8")


def colour_classes(players: tuple[str, ...]) -> dict[str, str]:
    return {player: f"player-{seat % COLOUR_CLASS_COUNT}" for seat, player in enumerate(players)}


def initial(name: str) -> str:
    """A name's first letter, or the number of "Player 3"."""
    last_word = name.rpartition(" ")[2]
    return last_word[-2:] if last_word.isdigit() else name[0].upper()


def _in_both(text_in: Callable[[Language], str]) -> Markup:
    span = Markup('<span class="in-{0}" lang="{0}">{1}</span>')
    return Markup().join(
        span.format(language, with_names_shown(text_in(language), language)) for language in LANGUAGES
    )


def _name(player: str, tag: str = "span") -> Markup | str:
    """Only "Player 1" and the like differ between the languages. In a drawing, the tag is `tspan`."""
    if not default_number(player):
        return player
    each = Markup('<{0} class="in-{1}">{2}</{0}>')
    return Markup().join(each.format(tag, language, shown_name(player, language)) for language in LANGUAGES)


def _label(key: str, names: tuple[str, ...] = (), **values: object) -> Markup:
    return _in_both(lambda language: WORDS.say(language, key, names=listed(names, language), **values))


def wording(outcome: Outcome) -> dict[str, object]:
    """What templates need to tell of this game's tokens."""
    labels = {language: labeller(outcome, language) for language in LANGUAGES}
    captions = {language: captioner(outcome, language) for language in LANGUAGES}

    def said(part: Part) -> Markup:
        return _in_both(lambda language: say(part, language, labels[language]))

    def about(key: str, token: str, **values: object) -> Markup:
        return _in_both(lambda language: WORDS.say(language, key, token=labels[language](token), **values))

    return {
        "say": said,
        "about": about,
        "house_rules": _in_both(
            lambda language: "".join(f" · {r}" for r in house_rules(outcome.game, language))
        ),
        "decided_by": lambda call: _in_both(lambda language: decided_by(call, language)),
        "label": lambda token: _in_both(lambda language: captions[language](token)),
        "labels": captions,
    }


def _phrase(key: str, **values: object) -> Markup:
    return _in_both(lambda language: phrase(key, language, **values))


def jpeg_url(jpeg: bytes) -> Markup:
    return Markup(f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}")
