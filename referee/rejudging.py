"""Carrying people's corrections and names over, when a recording is judged again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from msgspec.structs import replace

from referee.errors import BadInput
from referee.labels import labeller
from referee.record.events import (
    AddPress,
    CatchUp,
    Confirm,
    Correction,
    Dismiss,
    Event,
    FixCard,
    FixForm,
    FixGame,
    NameToken,
    NoticeLine,
    Record,
    Rename,
    RoundCorrection,
    Ruling,
    Undo,
    VoidPress,
)
from referee.record.naming import as_recorded, with_players
from referee.record.reading import extended
from referee.rules.game import rule
from referee.rules.outcome import Amendment, Outcome, RuledRound
from referee.seats import hours_apart
from referee.words import say
from vision.assignment import best_pairs

SAME_CARD_S = 1.0
SAME_PRESS_S = 0.25
SAME_TOKEN_SHARE = 0.3  # as a share of the least distance between two tokens
SAME_PLAYER_HOURS = 0.75
# The referee writes some corrections itself, each after a notice of these kinds, and will write them again.
OWN_NOTICES = ("caught_up", "interrupted")


class _NoLongerApplies(Exception):
    """The new record lacks what a correction refers to. The message says what is missing."""


@dataclass(frozen=True)
class CarriedCorrections:
    lines: tuple[Event, ...] = ()  # to add to the new record
    dropped: tuple[str, ...] = ()  # each correction that no longer applies, with the reason


def is_same_game(old: Record, new: Record) -> bool:
    before, now = rule(old), rule(new)
    has_table = 2 * len(_same_tokens(old, new)) > len(old.game.tokens)
    return has_table and 2 * len(_same_rounds(before, now)) >= min(len(before.played), len(now.played))


def carry_over(old: Record, new: Record | None) -> CarriedCorrections:
    """`new` is the same game as it was seen this time, if it was."""
    before, lines = rule(old), list(_corrections_by_people(old))
    dropped, label = [], labeller(before)
    carrier = _CorrectionTransfer(old, new) if new else None
    for amendment, line in lines:
        try:
            if carrier is None:
                raise _NoLongerApplies("this is another game")
            carrier.carry(line, amendment.undone)
        except _NoLongerApplies as why:
            where = f"Round {line.round}: " if isinstance(line, RoundCorrection) else ""
            dropped.append(f"{where}{say(amendment, 'en', label)} ({why})")
    return CarriedCorrections(
        carrier.record.events[len(new.events) :] if carrier and new else (), tuple(dropped)
    )


def _corrections_by_people(record: Record) -> Iterator[tuple[Amendment, Correction]]:
    """People's corrections under the players' original names, and the automatic rulings that they undid."""
    events, amendments = as_recorded(record)[0].events, iter(rule(record).amendments)
    for earlier, event in zip((None, *events), events, strict=False):
        if isinstance(event, Correction):
            amendment, is_settling = next(amendments), isinstance(event, Ruling) and event.at_table
            is_own = isinstance(earlier, NoticeLine) and earlier.kind in OWN_NOTICES
            if amendment.undone == is_settling and not is_own:
                yield amendment, event


class _CorrectionTransfer:
    def __init__(self, old: Record, new: Record) -> None:
        self.record, self._before, self._now = new, rule(old), rule(new)
        self._tokens = _same_tokens(old, new)
        self._rounds = _same_rounds(self._before, self._now)
        self._players = same_players(self._before, self._now)
        if new.game.open_seats and not old.game.open_seats:
            # The names that were given with --players last time.
            for player, found in self._players.items():
                if player not in self._now.players:
                    self._add(Rename(found, player))

    def carry(self, line: Correction, undone: bool) -> None:
        if (
            isinstance(line, Rename)
            and not self.record.game.open_seats
            and line.player not in self._players.values()
        ):
            if line.name != self._players.get(line.player):
                raise _NoLongerApplies("--players names that seat")
            return
        moved = with_players(self._with_new_tokens(line), self._player)
        if isinstance(moved, RoundCorrection):
            if moved.round not in self._rounds:
                raise _NoLongerApplies("that round is not found now")
            was, number = self._before.played[moved.round - 1], self._rounds[moved.round]
            moved = self._fitted(replace(moved, round=number), was, self._now.played[number - 1])
        if undone:
            self._unsettle(moved)
        elif not (isinstance(moved, NameToken) and self._now.token_names.get(moved.token, "") == moved.name):
            self._add(moved)

    def _add(self, line: Event) -> None:
        try:
            self.record = extended(self.record, line)
        except BadInput:
            raise _NoLongerApplies("it does not fit the new record") from None
        self._now = rule(self.record)

    def _unsettle(self, line: Correction) -> None:
        same = (each for each in self._now.amendments if each.correction == line and not each.undone)
        if (settling := next(same, None)) is None:
            raise _NoLongerApplies("the players are not seen to settle it now")
        self._add(Undo(settling.number))

    def _player(self, recorded: str) -> str:
        if recorded not in self._players:
            raise _NoLongerApplies("that player is not found now")
        return next(name for name, first in self._now.recorded_as.items() if first == self._players[recorded])

    def _token(self, token: str) -> str:
        if token not in self._tokens:
            raise _NoLongerApplies("that token is not found now")
        return self._tokens[token]

    def _with_new_tokens(self, line: Correction) -> Correction:
        if isinstance(line, FixCard):
            return replace(line, objects=tuple(map(self._token, line.objects)))
        if isinstance(line, FixGame):
            return replace(line, moose=line.moose and self._token(line.moose))
        if isinstance(line, CatchUp):
            return replace(line, owners={self._token(token): player for token, player in line.owners.items()})
        token = getattr(line, "token", None)
        changes: dict[str, Any] = {"token": self._token(token)} if token else {}
        return replace(line, **changes)

    def _fitted(self, line: RoundCorrection, was: RuledRound, now: RuledRound) -> RoundCorrection:
        if isinstance(line, AddPress | VoidPress | FixForm):
            return _with_its_press(line, now)
        if isinstance(line, Ruling) and not (line.token in now.card or now.doubts):
            raise _NoLongerApplies("that token is not on the card now")
        if isinstance(line, Dismiss) and not any(
            flag.kind == line.kind and line.player in (None, flag.player) for flag in now.flags
        ):
            raise _NoLongerApplies("that flag is not raised now")
        if isinstance(line, Confirm) and not self._stands_as_confirmed(line, was, now):
            raise _NoLongerApplies("that doubt, or what stood for it, is not the same now")
        return line

    def _stands_as_confirmed(self, line: Confirm, was: RuledRound, now: RuledRound) -> bool:
        first = self._before.recorded_as
        then = {self._tokens.get(token): self._players.get(first[by]) for token, by in was.awards.items()}
        awards = {token: self._now.recorded_as[by] for token, by in now.awards.items()}
        is_same = then.get(line.token) == awards.get(line.token) if line.token else then == awards
        return is_same and any(line.token in (None, doubt.token) for doubt in now.doubts)


def _with_its_press(line: AddPress | VoidPress | FixForm, now: RuledRound) -> AddPress | VoidPress | FixForm:
    """A second viewing may time a press a little differently, or take it for the other hand's."""
    presses = (judged.press for judged in now.presses if judged.void != "struck_out")
    own = [press for press in presses if (press.player, press.token) == (line.player, line.token)]
    near = [press for press in own if line.at_s is None or abs(press.at_s - line.at_s) <= SAME_PRESS_S]
    if isinstance(line, AddPress):
        if near:
            raise _NoLongerApplies("the referee sees that press itself now")
        return line
    if not near:
        raise _NoLongerApplies("that press is not seen now")
    press = min(near, key=lambda press: press.hand != line.hand)
    return replace(line, hand=press.hand, at_s=line.at_s and press.at_s)


def _same_tokens(old: Record, new: Record) -> dict[str, str]:
    """Ids go by the order of learning, so tokens are paired by where they first lay."""
    before, now = old.game.positions, new.game.positions
    if len(before) < 2 or not now:
        return {token: token for token in old.game.tokens if token in new.game.tokens}
    within_px = SAME_TOKEN_SHARE * min(math.dist(*pair) for pair in combinations(before.values(), 2))
    nearest = {token: min(now, key=lambda other: math.dist(now[other], at)) for token, at in before.items()}
    return {
        token: other for token, other in nearest.items() if math.dist(before[token], now[other]) <= within_px
    }


def _same_rounds(before: Outcome, now: Outcome) -> dict[int, int]:
    return {
        was.number: ruled.number
        for was in before.played
        for ruled in now.played
        if abs(was.shown_at_s - ruled.shown_at_s) <= SAME_CARD_S
    }


def same_players(before: Outcome, now: Outcome) -> dict[str, str]:
    """Pairs the players' original names in the two records: by seat, or by name if seats are unknown."""
    hours = {
        (before.recorded_as[one], now.recorded_as[other]): _seat_distance(before, one, now, other)
        for one in before.players
        for other in now.players
    }
    return best_pairs(hours, SAME_PLAYER_HOURS)


def _seat_distance(before: Outcome, one: str, now: Outcome, other: str) -> float:
    if one not in before.seats or other not in now.seats:
        return 0.0 if before.recorded_as[one] == now.recorded_as[other] else math.inf
    return hours_apart(before.seats[one], now.seats[other])
