"""Acts a script out on the stage, and notes when each thing happened."""

from dataclasses import dataclass, replace
from itertools import cycle
from typing import Literal

from .kinds import MOOSE
from .race import Landed, run_race, start_falsely, with_hands
from .rulings import Ruled, Standing, next_after, rule
from .script import Round
from .stage import Stage

_OPENING_S = 1.2  # of clear table before a game's first card
_HOLD_S = (0.75, 1.0)  # from the last landing until hands leave
_PAUSE_S = (0.45, 0.8)  # between rounds
_NO_PRESS_S = 2.5  # how long people look at a card that nobody answers
_LATE_TOKENS = 8  # still to be put down when a recording starts early


@dataclass(frozen=True)
class Moved:
    kind: Literal["take", "return", "shift"]
    at_s: float
    player: str
    token: str


@dataclass(frozen=True)
class Acted:
    played: Round
    ruled: Ruled
    shown_s: float
    landings: tuple[Landed, ...]
    closed_s: float
    moved: tuple[Moved, ...]


@dataclass(frozen=True)
class Game:
    ready_s: float  # from when the table lies complete and clear
    places_mm: dict[str, complex]
    rounds: tuple[Acted, ...]


def act(stage: Stage) -> list[Game]:
    if stage.script.laying_out:
        _lay_out(stage)
    director = _Director(stage)
    games: list[Game] = []
    for rounds in stage.script.games:
        if games:
            director.tidy()
        games.append(director.game(rounds))
    return games


def _lay_out(stage: Stage) -> None:
    late = stage.rng.sample([token for token in stage.tokens if token != MOOSE], _LATE_TOKENS)
    for token, limb in zip(late, cycle(stage.limbs.values()), strict=False):
        piece = stage.tokens[token].at(0)
        assert piece is not None
        stage.places_mm[token] = stage.out_of_view(limb)
        stage.tokens[token].hold(-1, replace(piece, place_mm=stage.places_mm[token]))
        stage.carry_token(limb, limb.free_s + stage.rng.uniform(0, 1.5), token, piece.place_mm)


class _Director:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._lies_with: dict[str, str] = {}  # as the table shows it, which may not be as ruled

    def game(self, rounds: tuple[Round, ...]) -> Game:
        stage, names = self._stage, [player.name for player in self._stage.script.players]
        ready_s, places = stage.quiet_s, dict(stage.places_mm)
        standing, leader = Standing(tuple(stage.script.seats)), names[0]
        acted: list[Acted] = []
        for played in rounds:
            from_s = stage.quiet_s + (stage.rng.uniform(*_PAUSE_S) if acted else _OPENING_S)
            acted.append(self._round(standing, replace(played, by=played.by or leader), from_s))
            standing, leader = acted[-1].ruled.after, next_after(acted[-1].ruled.leader, names)
        return Game(ready_s, places, tuple(acted))

    def tidy(self) -> None:
        stage, from_s = self._stage, self._stage.quiet_s + _OPENING_S
        for token, player in list(self._lies_with.items()):
            self._give_back(player, token, from_s)
        stage.clear_pile(next(iter(stage.limbs.values())), max(from_s, stage.quiet_s))

    def _round(self, standing: Standing, played: Round, from_s: float) -> Acted:
        stage = self._stage
        played = with_hands(stage, played)
        ruled = rule(standing, played, stage.script.rules)
        shown_s = stage.turn_card(ruled.leader, from_s, played.card, played.peeked)
        for key in played.false_starts:
            start_falsely(stage, stage.limbs[key], shown_s)
        landings = run_race(stage, played, shown_s)
        last_s = max((each.left_s or each.at_s for each in landings), default=shown_s + _NO_PRESS_S)
        closed_s = last_s + stage.rng.uniform(*_HOLD_S)
        self._let_go(closed_s)
        moved = self._collect(played, ruled, closed_s)
        moved += self._pay(played, ruled, max((each.at_s for each in moved), default=closed_s))
        return Acted(played, ruled, shown_s, tuple(landings), closed_s, tuple(moved))

    def _let_go(self, closed_s: float) -> None:
        """From the top of the heap down."""
        out = [limb for limb in self._stage.limbs.values() if limb.arm.at(closed_s).place_mm != limb.rest_mm]
        for number, limb in enumerate(sorted(out, key=lambda limb: -limb.layer.at(closed_s))):
            limb.withdraw(closed_s + 0.2 * number / len(out))

    def _collect(self, played: Round, ruled: Ruled, closed_s: float) -> list[Moved]:
        stage, moved = self._stage, []
        takers = ruled.awards | {token: player for player, token in played.wrong_takes}
        for token, player in takers.items():
            if self._lies_with.get(token) == player:
                continue
            hand = next((p.hand for p in ruled.valid if (p.player, p.token) == (player, token)), None)
            limb = stage.limbs[player, hand] if hand else stage.idlest_limb(player)
            place = stage.layout.stash_place(player, stage.places_mm.values())
            if hand and limb.arm.at(closed_s).place_mm != limb.rest_mm:
                # The hand that won stays down until the others have cleared off.
                limb.arm.hold(closed_s, limb.arm.at(closed_s))
                limb.layer.hold(closed_s, limb.layer.at(closed_s))
                limb.free_s = closed_s + 0.2
            down_s = stage.carry_token(limb, max(limb.free_s, closed_s + 0.2), token, place)
            self._lies_with[token] = player
            moved.append(Moved("take", down_s, player, token))
        return moved

    def _pay(self, played: Round, ruled: Ruled, from_s: float) -> list[Moved]:
        stage = self._stage
        moved = [
            Moved("return", self._give_back(player, token, from_s), player, token)
            for token, player in ruled.returned.items()
            if player not in played.unpaid
        ]
        if player := played.moves_moose:
            limb = stage.idlest_limb(player)
            place = stage.layout.free_place(
                stage.places_mm[MOOSE], [*stage.places_mm.values(), *stage.layout.homes_mm.values()]
            )
            down_s = stage.carry_token(limb, max(from_s, limb.free_s), MOOSE, place)
            moved.append(Moved("shift", down_s, player, MOOSE))
        return moved

    def _give_back(self, player: str, token: str, from_s: float) -> float:
        """To the most central gap."""
        stage = self._stage
        gaps = set(stage.layout.homes_mm.values()) - set(stage.places_mm.values())
        if stage.script.rules.moose_rule:
            gaps.discard(stage.layout.homes_mm[MOOSE])
        elif token == MOOSE:
            gaps = gaps & {stage.layout.homes_mm[MOOSE]} or gaps
        limb = stage.idlest_limb(player)
        self._lies_with.pop(token, None)
        return stage.carry_token(limb, max(from_s, limb.free_s), token, min(gaps, key=abs))
