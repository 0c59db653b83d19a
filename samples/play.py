"""Acts a script out on the stage, and notes when each thing happened."""

from dataclasses import dataclass, replace
from itertools import cycle
from typing import Literal

from .fidgets import fidget
from .kinds import MOOSE, TOKEN_MM
from .motion import Limb
from .race import LandedPress, run_race, start_falsely, with_hands
from .rulings import TrueRuling, TrueState, next_after, rule
from .script import ScriptedRound
from .spreading import spread_heap
from .stage import HandAction, Stage

_CLEAR_START_S = 1.2  # of clear table before a game's first card
_NO_PRESS_S = 2.5  # how long people look at a card that nobody answers
_LATE_TOKENS = 8  # still to be put down when a recording starts early
_GRAB_SHARE = 0.7  # of lone pressers
_PAIR_SHARE = 0.5  # of players with two tokens to collect, who use one hand for both
_EARLY_CARD_SHARE = 0.3
_OVERLAPPING_MM = (28.0, 52.0)  # between the centres of an untidy player's tokens


@dataclass(frozen=True)
class TokenMove:
    kind: Literal["take", "return", "shift"]
    at_s: float
    player: str
    token: str


@dataclass(frozen=True)
class PlayedRound:
    played: ScriptedRound
    ruled: TrueRuling
    shown_s: float
    landings: tuple[LandedPress, ...]
    closed_s: float
    moved: tuple[TokenMove, ...]


@dataclass(frozen=True)
class PlayedGame:
    ready_s: float  # from when the table lies complete and clear
    places_mm: dict[str, complex]
    rounds: tuple[PlayedRound, ...]
    actions: tuple[HandAction, ...]


def act(stage: Stage) -> list[PlayedGame]:
    if "setup" in stage.script.habits:
        spread_heap(stage)
    elif stage.script.laying_out:
        _lay_out(stage)
    runner = _ScriptRunner(stage)
    games: list[PlayedGame] = []
    for rounds in stage.script.games:
        if games:
            runner.tidy()
        games.append(runner.game(rounds))
    return games


def _lay_out(stage: Stage) -> None:
    late = stage.rng.sample([token for token in stage.tokens if token != MOOSE], _LATE_TOKENS)
    for token, limb in zip(late, cycle(stage.limbs.values()), strict=False):
        piece = stage.tokens[token].at(0)
        assert piece is not None
        stage.places_mm[token] = stage.out_of_view(limb)
        stage.tokens[token].hold(-1, replace(piece, place_mm=stage.places_mm[token]))
        stage.carry_token(limb, limb.free_s + stage.rng.uniform(0, 1.5), token, piece.place_mm)


class _ScriptRunner:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._lies_with: dict[str, str] = {}  # as the table shows it, which may not be as ruled
        self._told = 0  # how many of the actions belong to earlier games

    def game(self, rounds: tuple[ScriptedRound, ...]) -> PlayedGame:
        stage, names = self._stage, [player.name for player in self._stage.script.players]
        ready_s, places = stage.quiet_s, dict(stage.places_mm)
        standing, leader = TrueState(tuple(stage.script.seats)), names[0]
        acted: list[PlayedRound] = []
        for played in rounds:
            from_s = self._between_rounds(acted[-1], played.by or leader) if acted else self._opening_s()
            acted.append(self._round(standing, replace(played, by=played.by or leader), from_s))
            standing, leader = acted[-1].ruled.after, next_after(acted[-1].ruled.leader, names)
        actions, self._told = stage.actions[self._told :], len(stage.actions)
        return PlayedGame(ready_s, places, tuple(acted), tuple(actions))

    def _opening_s(self) -> float:
        at_once = "setup" in self._stage.script.habits and not self._told
        return self._stage.quiet_s + (0 if at_once else _CLEAR_START_S)

    def _between_rounds(self, last: PlayedRound, leader: str) -> float:
        """Returns when the leader reaches for the deck."""
        stage, rng = self._stage, self._stage.habit_rng
        pause_s = stage.rng.uniform(*stage.script.pace.pause_s)
        if "fidget" not in stage.script.habits:
            return stage.quiet_s + pause_s
        if rng.random() < _EARLY_CARD_SHARE and {each.kind for each in last.moved} == {"take"}:
            limb = stage.turning_limb(leader)
            from_s = max(limb.free_s, last.closed_s + 0.5, stage.quiet_s - rng.uniform(1.2, 2))
            if from_s < stage.quiet_s:
                stage.note("early card", from_s, limb)
            return from_s
        ready_s = stage.quiet_s + pause_s
        fidget(stage, last.closed_s + 0.5, [each.token for each in last.moved])
        return max(ready_s, stage.quiet_s)

    def tidy(self) -> None:
        stage, from_s = self._stage, self._stage.quiet_s + _CLEAR_START_S
        for token, player in list(self._lies_with.items()):
            self._give_back(player, token, from_s)
        stage.clear_pile(next(iter(stage.limbs.values())), max(from_s, stage.quiet_s))

    def _round(self, standing: TrueState, played: ScriptedRound, from_s: float) -> PlayedRound:
        stage = self._stage
        played = with_hands(stage, played)
        ruled = rule(standing, played, stage.script.rules)
        shown_s = stage.turn_card(ruled.leader, from_s, played.card, played.peeked)
        for key in played.false_starts:
            start_falsely(stage, stage.limbs[key], shown_s)
        landings = run_race(stage, played, shown_s)
        last_s = max((each.left_s or each.at_s for each in landings), default=shown_s + _NO_PRESS_S)
        closed_s = last_s + stage.rng.uniform(*stage.script.pace.hold_s)
        moved = self._grab(played, ruled, landings, closed_s) if "grab" in stage.script.habits else []
        self._let_go(closed_s, [limb for limb in stage.limbs.values() if limb.empty_s < shown_s + 0.5])
        moved += self._collect(played, ruled, closed_s)
        moved += self._pay(played, ruled, max([closed_s, *(each.at_s for each in moved)]))
        return PlayedRound(played, ruled, shown_s, tuple(landings), closed_s, tuple(moved))

    def _grab(
        self, played: ScriptedRound, ruled: TrueRuling, landings: list[LandedPress], closed_s: float
    ) -> list[TokenMove]:
        """Whoever is alone on a token may take it home before the round is over."""
        stage, rng, moved = self._stage, self._stage.habit_rng, []
        for landed in landings:
            player, token = landed.press.player, landed.press.token
            alone = sum(each.press.token == token for each in landings) == 1
            won = ruled.awards.get(token) == player != self._lies_with.get(token)
            leaves_s = landed.at_s + max(0.25, rng.uniform(*stage.script.pace.dwell_s))
            free = not (landed.left_s or played.wrong_takes) and leaves_s < closed_s
            if alone and won and free and rng.random() < _GRAB_SHARE:
                moved += self._take(stage.limbs[player, landed.hand], leaves_s, [token], "grab")
        return moved

    def _take(self, limb: Limb, from_s: float, tokens: list[str], why: str) -> list[TokenMove]:
        stage, habits = self._stage, self._stage.script.habits
        spacing_mm = TOKEN_MM + 5 if habits else None
        if "fidget" in habits:
            spacing_mm = stage.habit_rng.uniform(*_OVERLAPPING_MM)
        places: dict[str, complex] = {}
        for token in tokens:
            taken = [*stage.places_mm.values(), *places.values()]
            places[token] = stage.layout.stash_place(limb.player, taken, spacing_mm)
            self._lies_with[token] = limb.player
        downs_s = stage.carry_tokens(limb, from_s, places, why)
        return [TokenMove("take", down_s, limb.player, token) for token, down_s in downs_s.items()]

    def _let_go(self, closed_s: float, limbs: list[Limb]) -> None:
        """From the top of the heap down."""
        out = [limb for limb in limbs if limb.arm.at(closed_s).place_mm != limb.rest_mm]
        for number, limb in enumerate(sorted(out, key=lambda limb: -limb.layer.at(closed_s))):
            limb.withdraw(closed_s + 0.2 * number / len(out))

    def _collect(self, played: ScriptedRound, ruled: TrueRuling, closed_s: float) -> list[TokenMove]:
        stage, moved = self._stage, []
        takers = ruled.awards | {token: player for player, token in played.wrong_takes}
        for token, player in takers.items():
            if self._lies_with.get(token) == player:
                continue
            hand = next((p.hand for p in ruled.valid if (p.player, p.token) == (player, token)), None)
            limb = stage.limbs[player, hand] if hand else stage.idlest_limb(player)
            tokens = [token]
            if {"grab", "fidget"} & {*stage.script.habits} and stage.habit_rng.random() < _PAIR_SHARE:
                own = (name for name, taker in takers.items() if taker == player != self._lies_with.get(name))
                tokens = list(own)[:2]
            if hand and limb.arm.at(closed_s).place_mm != limb.rest_mm:
                # The hand that won stays down until the others have cleared off.
                limb.arm.hold(closed_s, limb.arm.at(closed_s))
                limb.layer.hold(closed_s, limb.layer.at(closed_s))
                limb.free_s = closed_s + 0.2
            moved += self._take(limb, max(limb.free_s, closed_s + 0.2), tokens, "take")
        return moved

    def _pay(self, played: ScriptedRound, ruled: TrueRuling, from_s: float) -> list[TokenMove]:
        stage = self._stage
        moved = [
            TokenMove("return", self._give_back(player, token, from_s), player, token)
            for token, player in ruled.returned.items()
            if player not in played.unpaid
        ]
        if player := played.moves_moose:
            limb = stage.idlest_limb(player)
            place = stage.layout.free_place(
                stage.places_mm[MOOSE], [*stage.places_mm.values(), *stage.layout.homes_mm.values()]
            )
            down_s = stage.carry_token(limb, max(from_s, limb.free_s), MOOSE, place, "shift")
            moved.append(TokenMove("shift", down_s, player, MOOSE))
        return moved

    def _give_back(self, player: str, token: str, from_s: float) -> float:
        """To the most central gap."""
        stage = self._stage
        gaps = {home for home in stage.layout.homes_mm.values() if stage.has_room(token, home, TOKEN_MM)}
        if stage.script.rules.moose_rule:
            gaps.discard(stage.layout.homes_mm[MOOSE])
        elif token == MOOSE:
            gaps = gaps & {stage.layout.homes_mm[MOOSE]} or gaps
        limb = stage.idlest_limb(player)
        self._lies_with.pop(token, None)
        place = min(gaps, key=abs) if gaps else stage.layout.free_place(0, stage.places_mm.values())
        return stage.carry_token(limb, max(from_s, limb.free_s), token, place, "return")
