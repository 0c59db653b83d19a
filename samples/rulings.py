"""The right ruling on a scripted round. It shares no code with the referee, so each checks the other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .kinds import MOOSE
from .script import Rules, ScriptedPress, ScriptedRound

WINNING_TOKENS = 7

FlagKind = Literal[
    "unpaid_penalty",
    "false_moose",
    "moose_missed",
    "lifted",
    "bad_form",
    "false_start",
    "wrong_leader",
    "peeked",
    "wrong_take",
    "moose_moved",
]
Flag = tuple[FlagKind, str]


@dataclass(frozen=True)
class TrueState:
    players: tuple[str, ...]  # clockwise
    owners: dict[str, str] = field(default_factory=dict)  # by token, from the earliest win to the latest
    due: str | None = None  # who should lead; anyone may open a game

    @property
    def scores(self) -> dict[str, int]:
        held = Counter(self.owners.values())
        return {player: held[player] for player in self.players}

    @property
    def winners(self) -> list[str]:
        best = max(WINNING_TOKENS, *self.scores.values())
        return [player for player, score in self.scores.items() if score == best]


@dataclass(frozen=True)
class TrueRuling:
    leader: str
    valid: tuple[ScriptedPress, ...]  # in the order of landing
    awards: dict[str, str]
    moose_safe: str | None
    returned: dict[str, str]  # the tokens that count as paid, and by whom
    flags: tuple[Flag, ...]
    after: TrueState


def next_after(player: str, players: Sequence[str]) -> str:
    return players[(players.index(player) + 1) % len(players)]


def rule(before: TrueState, played: ScriptedRound, rules: Rules) -> TrueRuling:
    leader = played.by or before.due or before.players[0]
    valid, hand_flags = _sort_presses(played, rules)
    awards = {press.token: press.player for press in _firsts(valid) if press.token in played.card}
    safe = awards.pop(MOOSE, None) if rules.moose_rule else None
    owed, moose_flags = _debts(before.players, played, valid, safe) if rules.moose_rule else ({}, [])
    kept = {token: owner for token, owner in before.owners.items() if awards.get(token, owner) == owner}
    returned = _payments(kept, owed, played)
    owners = {token: owner for token, owner in (kept | awards).items() if token not in returned}
    flags = [*hand_flags, *moose_flags, *_conduct(before, played, leader, returned)]
    after = TrueState(before.players, owners, next_after(leader, before.players))
    return TrueRuling(leader, tuple(valid), awards, safe, returned, tuple(dict.fromkeys(flags)), after)


def _sort_presses(played: ScriptedRound, rules: Rules) -> tuple[list[ScriptedPress], list[Flag]]:
    valid: list[ScriptedPress] = []
    flags: list[Flag] = []
    for press in sorted(played.presses, key=lambda press: press.after_s):
        spent = press.hand and any((press.player, press.hand) == (each.player, each.hand) for each in valid)
        if rules.strict and (press.player, press.hand) in played.false_starts:
            continue
        if press.form != "three_fingers" and not rules.any_fingers:
            flags.append(("bad_form", press.player))
            continue
        if spent or press.lifts:
            flags.append(("lifted", press.player))
        if not spent:
            valid.append(press)
    return valid, flags


def _firsts(valid: list[ScriptedPress]) -> list[ScriptedPress]:
    return [press for n, press in enumerate(valid) if all(press.token != each.token for each in valid[:n])]


def _debts(
    players: Sequence[str], played: ScriptedRound, valid: list[ScriptedPress], safe: str | None
) -> tuple[dict[str, int], list[Flag]]:
    on_moose = [press.player for press in valid if press.token == MOOSE]
    if MOOSE not in played.card:
        return dict.fromkeys(on_moose, 2), [("false_moose", player) for player in on_moose]
    late = {player: 1 for player in players if player != safe}
    return late, [("moose_missed", player) for player in players if player not in on_moose]


def _payments(kept: dict[str, str], owed: dict[str, int], played: ScriptedRound) -> dict[str, str]:
    returned: dict[str, str] = {}
    for player, count in owed.items():
        eligible = [token for token, owner in kept.items() if owner == player]
        chosen = sorted(eligible, key=lambda token: token not in played.returns)
        returned |= dict.fromkeys((eligible[::-1] if player in played.unpaid else chosen)[:count], player)
    return returned


def _conduct(
    before: TrueState, played: ScriptedRound, leader: str, returned: dict[str, str]
) -> Iterator[Flag]:
    if before.due not in (None, leader):
        yield "wrong_leader", leader
    if played.peeked:
        yield "peeked", leader
    if played.moves_moose:
        yield "moose_moved", played.moves_moose
    yield from (("false_start", player) for player, _ in played.false_starts)
    yield from (("unpaid_penalty", player) for player in played.unpaid if player in returned.values())
    yield from (("wrong_take", player) for player, _ in played.wrong_takes)
