"""What the tournament says, in both languages: the history, and why a player stands where."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace

from referee.labels import undescribed
from referee.languages import Language, Place, Words, language_at
from referee.tournament.standings import Reason, Standing
from referee.tournament.state import Variant
from referee.tournament.store import Event
from referee.words import phrase

WORDS = Words.of("referee.tournament")
ROLES = re.compile(r"^(organiser(?= \(|$)|camera(?= \()|table(?= \d+ \())|(?<=\()(desk|slip)(?=, )")
MOST_LISTED = 8  # a message stays a line or two, however many things are wrong


def listed(items: list[str] | list[int]) -> str:
    shown = ", ".join(map(str, items[:MOST_LISTED]))
    return f"{shown}, … (+{len(items) - MOST_LISTED})" if len(items) > MOST_LISTED else shown


def tell(event: Event, place: Place = "terminal", mood: str = "did") -> str:
    """What an event did; in the mood "ask", what it would do, where that is worded differently."""
    details = dict(event.details)
    if event.kind == "undone":
        cited = replace(event, kind=str(details["of"]), details=json.loads(str(details["facts"])))
        details["what"] = tell(cited, place)
    elif event.kind == "variant":
        details["variant"] = variant_in_words(details, language_at(place))
    elif "token" in details:
        details["token"] = details.get(f"token_{place}") or undescribed(str(details["token"]), place)
    key = f"{mood}_{event.kind}"
    return WORDS.say(place, key if key in WORDS.phrases else f"did_{event.kind}", **details)


def who_in_words(who: str, language: Language) -> str:
    """The history keeps who acted in English, as in "table 3 (slip, 10.0.0.7)"."""
    return ROLES.sub(lambda role: WORDS.say(language, f"role_{role[0]}"), who)


def variant_in_words(variant: Variant | Mapping[str, object], language: Language) -> str:
    """How it differs from the usual game."""
    chosen = asdict(variant) if isinstance(variant, Variant) else variant
    # The history of a file from before house rules lacks their keys.
    unusual = {
        key: chosen[key] for key, usual in asdict(Variant()).items() if chosen.get(key, usual) != usual
    }
    rules = {"target": "rule_target", "close_calls": f"rule_{chosen.get('close_calls')}"}
    told = (
        phrase(rules[key], language, n=value) if key in rules else WORDS.say(language, f"variant_{key}")
        for key, value in unusual.items()
    )
    return ", ".join(told) or WORDS.say(language, "variant_usual")


def explain(standing: Standing, language: Language = "en") -> list[str]:
    """What parts a player from the one above and the one below."""
    sides = (("behind", standing.above), ("ahead", standing.below))
    return [_reason(side, reason, language) for side, reason in sides if reason]


def _reason(side: str, reason: Reason, language: Language) -> str:
    if reason.criterion == "level":
        return WORDS.say(language, "why_level", rival=reason.rival)
    own, theirs = _told_apart(reason.own, reason.theirs)
    figures = WORDS.say(language, f"by_{reason.criterion}", own=own, theirs=theirs)
    return WORDS.say(language, f"why_{side}", rival=reason.rival, figures=figures)


def _told_apart(one: float, other: float) -> tuple[str, str]:
    """Two decimals, or as many more as it takes to show the difference."""
    digits = next((digits for digits in range(2, 9) if round(one, digits) != round(other, digits)), 9)
    return f"{round(one, digits):.10g}", f"{round(other, digits):.10g}"
