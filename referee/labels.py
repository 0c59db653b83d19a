"""What people call each token: its name, or else its colour and where it first lay. Never its number."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from referee.languages import Language, Place, language_at
from referee.record import events
from referee.record.events import Game, Record, Rename
from referee.record.names import is_unnamed
from referee.rules.game import rule
from referee.rules.outcome import Outcome
from referee.seats import shown_name
from referee.words import WORDS, Label, phrase

ROWS, COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")


def labeller(outcome: Outcome, place: Place = "terminal") -> Label:
    """For sentences, such as those of `referee.words.say`. No two tokens get the same words."""
    return _labeller(outcome, place, lambda name: phrase("token_named", language_at(place), name=name))


def captioner(outcome: Outcome, place: Place) -> Label:
    """For a token that stands alone, as in a list, where its name needs no quotes."""
    return _labeller(outcome, place, str)


def _labeller(outcome: Outcome, place: Place, worded: Callable[[str], str]) -> Label:
    language, moose = language_at(place), outcome.game.moose
    names = {t: t for t in outcome.game.tokens if not is_unnamed(t)} | dict(outcome.token_names)
    labels = _descriptions(outcome.game, language) | {token: worded(name) for token, name in names.items()}
    if moose and moose not in outcome.token_names:
        labels[moose] = phrase("the_moose", language)
    return lambda token: labels.get(token) or undescribed(token, place)


def undescribed(token: str, place: Place) -> str:
    """For a token whose record tells nothing but its id. The commands take that id, and pages do not."""
    if place == "terminal" or not is_unnamed(token):
        return token
    return phrase("token_numbered", place, number=token.removeprefix("t"))


def ruled_in(record: Record, language: Language) -> Outcome:
    """The outcome with default names such as "Player 1" translated, for a video in one language."""
    outcome = rule(record)
    shown = {player: shown_name(player, language) for player in outcome.players}
    renames = [Rename(player, name) for player, name in shown.items() if name != player]
    return rule(replace(record, events=(*record.events, *renames))) if renames else outcome


def _descriptions(game: Game, language: Language) -> dict[str, str]:
    """Tokens that are alike in colour and place are counted from the left."""
    alike = defaultdict(list)
    for token in sorted(game.positions, key=game.positions.__getitem__):
        if token != game.moose:
            alike[game.colours.get(token), _region(game.positions[token], game.positions)].append(token)
    described = {}
    for (colour, region), tokens in alike.items():
        key = f"colour_{colour}"
        noun, place = phrase(key if key in WORDS.phrases else "a_token", language), phrase(region, language)
        for number, token in enumerate(tokens, 1):
            wording = "token_described" if len(tokens) == 1 else "token_counted"
            described[token] = phrase(wording, language, token=noun, place=place, number=number)
    return {token: words for token, words in described.items() if is_unnamed(token)}


def _region(place: events.Place, places: Mapping[str, events.Place]) -> str:
    def third(axis: int) -> int:
        low, high = (extreme(each[axis] for each in places.values()) for extreme in (min, max))
        return min(2, int(3 * (place[axis] - low) / (high - low))) if high > low else 1

    return f"place_{ROWS[third(1)]}_{COLUMNS[third(0)]}"
