"""Small builders for records, as a person would write them."""

import json
from pathlib import Path

import pytest

from referee.record.reading import parse_record
from referee.result import result_json
from referee.rules.game import rule

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the shared material is not beside the checkout"
)
TOKENS = [
    "moose",
    "key",
    "pear",
    "duck",
    "bell",
    "boot",
    "fir",
    "axe",
    "cup",
    "hat",
    "owl",
    "sun",
    "map",
    "net",
    "jam",
]


def game(players=("Ann", "Bob", "Cleo"), **more):
    return {"type": "game", "format": 1, "players": list(players), "tokens": TOKENS, "moose": "moose"} | more


def line(kind, /, **fields):
    return {"type": kind} | fields


def press(player, token, at=1.0, hand="right", **more):
    return line("press", at=at, player=player, hand=hand, token=token, **more)


def order(first, second, token="key", chance=0.97, at=1.05, **more):
    return line("order", at=at, token=token, first=first, second=second, chance=chance, **more)


def lift(player, at, hand="right"):
    return line("lift", at=at, player=player, hand=hand)


def false_start(player, hand="right"):
    return line("false_start", at=0, player=player, hand=hand)


def take(player, token, at=4.0):
    return line("take", at=at, player=player, token=token)


def give_back(player, token, at=5.0):
    return line("return", at=at, player=player, token=token)


def ruling(number, token, player):
    return line("ruling", round=number, token=token, player=player)


def doubt(token=None, kind="hidden", at=2.0):
    return line("doubt", at=at, kind=kind, token=token)


def holdings(at, **holders):
    return line("holdings", at=at, holders=holders)


def play(objects, *during, then=(), **card):
    """A round with times from its own card: it closes at 3."""
    return [line("card", at=0, objects=objects.split(), **card), *during, line("close", at=3), *then]


def wins(player, first, second=None):
    """A round in which a player wins one or two tokens unopposed, the second pressed later."""
    if second is None:
        return play(first, press(player, first))
    return play(f"{first} {second}", press(player, first), press(player, second, 1.5, "left"))


def text_of(*rounds, head=None):
    """Sets the rounds ten seconds apart. A lone line stands as it is."""
    lines = [head or game()]
    for number, part in enumerate(rounds, 1):
        if isinstance(part, dict):
            lines.append(part)
        else:
            lines += [each | {"at": round(each["at"] + 10 * number, 6)} for each in part]
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in lines)


def record_of(*rounds, **head):
    return parse_record(text_of(*rounds, head=game(**head)).encode())


def outcome_of(*rounds, **head):
    return rule(record_of(*rounds, **head))


def result_of(*rounds, **head):
    return result_json(outcome_of(*rounds, **head))


def last_round(*rounds, **head):
    return result_of(*rounds, **head)["rounds"][-1]


def flags(ruled):
    return [(flag["kind"], flag["player"]) for flag in ruled["flags"]]
