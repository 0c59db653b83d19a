"""The result as plain JSON values. It depends on the record alone, so every command gives the same."""

from typing import Any

from msgspec import json

from referee.rules.outcome import Outcome, Question, Round
from referee.words import say

Json = dict[str, Any]


def result_json(outcome: Outcome) -> Json:
    game = outcome.game
    places = {token: {"x": round(x), "y": round(y)} for token, (x, y) in game.positions.items()}
    return {
        **({"tokens": places} if places else {}),
        "moose": game.moose,
        "rounds": [_round(ruled) for ruled in outcome.rounds],
        "winners": list(outcome.winners),
        "scores": outcome.scores,
        "reasons": [_reasons(ruled) for ruled in outcome.rounds],
        "corrections": [_plain(a.correction) | {"undone": a.undone} for a in outcome.amendments],
        "notices": [{"at": n.at_s, "kind": n.kind, "text": n.text} for n in outcome.notices],
        "misplaced": [_plain(token) for token in outcome.misplaced],
    }


def _round(ruled: Round) -> Json:
    presses = (judged.press for judged in ruled.presses)
    return {
        "shown_at": ruled.shown_at_s,
        "leader": ruled.leader,
        "card": list(ruled.card),
        "presses": [{"player": press.player, "token": press.token, "at": press.at_s} for press in presses],
        "awards": ruled.awards,
        "too_close": list(ruled.too_close),
        "doubts": [_doubt(doubt) for doubt in ruled.doubts],
        "moose_safe": list(ruled.moose_safe),
        "penalties": {penalty.player: penalty.due for penalty in ruled.penalties if penalty.due},
        "flags": [{"kind": flag.kind, "player": flag.player} for flag in ruled.flags],
        "scores": dict(ruled.scores),
        **({"void": True} if ruled.void else {}),
    }


def _doubt(doubt: Question) -> Json:
    return {"kind": doubt.kind, "token": doubt.token, **({"answered": True} if doubt.answered else {})}


def _reasons(ruled: Round) -> list[str]:
    return [say(part) for part in ruled.findings]


def _plain(value: object) -> Json:
    return json.decode(json.encode(value), type=Json)
