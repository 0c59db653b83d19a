"""The result as plain JSON values. It depends on the record alone, so every command gives the same."""

from typing import Any

from msgspec import json

from referee.record.events import Game
from referee.rules.outcome import Call, MissedRound, Outcome, Question, RuledRound
from referee.words import say

Json = dict[str, Any]
HOUSE_RULES = ("target", "head_starts", "children", "close_calls")


def result_json(outcome: Outcome) -> Json:
    game = outcome.game
    places = {token: {"x": round(x), "y": round(y)} for token, (x, y) in game.positions.items()}
    rounds = outcome.story
    names = {token: name for token, name in outcome.token_names.items() if name != token}
    return {
        **({"tokens": places} if places else {}),
        "moose": game.moose,
        **({"house_rules": rules} if (rules := _house_rules(game)) else {}),
        "rounds": [_entry(ruled, is_numbered=bool(outcome.missed_rounds)) for ruled in rounds],
        "winners": list(outcome.winners),
        **({"unfinished": True} if outcome.is_unfinished else {}),
        "scores": outcome.scores,
        "reasons": [_reasons(ruled) for ruled in rounds],
        "corrections": [_plain(a.correction) | {"undone": a.undone} for a in outcome.amendments],
        "notices": [{"at": n.at_s, "kind": n.kind, "text": n.text} for n in outcome.notices],
        "misplaced": [_plain(token) for token in outcome.misplaced],
        **({"token_names": names} if names else {}),
    }


def _house_rules(game: Game) -> Json:
    """Those that were chosen, as the game line has them."""
    return {key: value for key, value in _plain(game).items() if key in HOUSE_RULES}


def _entry(ruled: RuledRound | MissedRound, is_numbered: bool) -> Json:
    """Corrections count only rounds that were seen, so beside a missed one the others say their number."""
    if isinstance(ruled, RuledRound):
        return round_json(ruled) | ({"number": ruled.number} if is_numbered else {})
    return {
        "shown_at": ruled.at_s,
        "leader": None,
        "card": list(ruled.awards),
        "presses": [],
        "awards": dict(ruled.awards),
        "races": [],
        "too_close": [],
        "doubts": [],
        "moose_safe": [],
        "penalties": dict(ruled.returned),
        "flags": [],
        "scores": dict(ruled.scores),
        "missed": True,
        "number": None,
    }


def round_json(ruled: RuledRound) -> Json:
    presses = (judged.press for judged in ruled.presses)
    return {
        "shown_at": ruled.shown_at_s,
        "leader": ruled.leader,
        "card": list(ruled.card),
        "presses": [{"player": press.player, "token": press.token, "at": press.at_s} for press in presses],
        "awards": ruled.awards,
        "races": [_race(call) for call in ruled.calls if call.is_contested],
        "too_close": list(ruled.too_close),
        "doubts": [_doubt(doubt) for doubt in ruled.doubts],
        "moose_safe": list(ruled.moose_safe),
        "penalties": {penalty.player: penalty.due for penalty in ruled.penalties if penalty.due},
        "flags": [{"kind": flag.kind, "player": flag.player} for flag in ruled.flags],
        "scores": dict(ruled.scores),
        **({"void": True} if ruled.void else {}),
    }


def _race(call: Call) -> Json:
    race = {"token": call.token, "first": call.rivals[0], "chance": round(call.chance, 4)}
    return race | ({"underneath": True} if call.underneath else {})


def _doubt(doubt: Question) -> Json:
    return {"kind": doubt.kind, "token": doubt.token, **({"answered": True} if doubt.answered else {})}


def _reasons(ruled: RuledRound | MissedRound) -> list[str]:
    return [say(part) for part in ruled.findings] if isinstance(ruled, RuledRound) else [say(ruled.amendment)]


def _plain(value: object) -> Json:
    return json.decode(json.encode(value), type=Json)
