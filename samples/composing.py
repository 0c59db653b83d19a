"""Composes a script from a seed and a specification of the game."""

import random
from dataclasses import dataclass, field, replace
from itertools import permutations

from . import pictures
from .cards import printed_deck
from .closeup import random_build
from .kinds import MOOSE, unit
from .layout import lay_out
from .mishaps import MOOSE_SHOWN, with_mishap
from .pace import DRILLED, Pace, log_uniform
from .rulings import FlagKind, TrueState, rule
from .script import Habit, Hiding, Landing, Look, Rules, Script, ScriptedPlayer, ScriptedPress, ScriptedRound

_NAMES = ("Ann", "Bob", "Cleo", "Dan", "Eve", "Finn", "Gus", "Hana")
_SEATS_BY_COUNT = {
    2: (6, 12),
    3: (6, 10, 2),
    4: (6, 9, 12, 3),
    5: (6, 8.5, 11, 1, 3.5),
    6: (6, 8, 10, 12, 2, 4),
    7: (6, 8, 9.5, 11, 1, 2.5, 4),
    8: (5, 7, 8.3, 9.7, 11, 1, 2.3, 3.7),
}
_LANDINGS: tuple[Landing, ...] = ("direct", "direct", "hover", "skid")
_SKILL = (1.0, 6.0)  # at a lively table, some people are first more often than others
_WRONG_PRESS_SHARE = 0.15  # of rounds with a hunt
_UNDER_ARM_SHARE = 0.4  # of rounds in which a press is made to land under an arm, when hiding is frequent
_REACH_MM = 620.0  # from where a player's tokens lie, leaning forward
_ARM_HALF_WIDTH_MM = 45.0
_GLIMPSE_S = 0.15  # fingers show for at least this long before an arm comes over them
_ATTEMPTS = 2000


@dataclass(frozen=True)
class GameSpec:
    players: int = 3
    rounds: int | None = 4  # in each game, with no winner before the last; None: until someone wins
    games: int = 1
    contests: float = 0.5  # the share of pressed objects that a rival goes for too
    gaps_s: tuple[float, ...] = ()  # each rival is late by one of these; empty: by anything
    mishaps: tuple[FlagKind, ...] = ()  # in each game, one a round, as soon as each is possible
    tokens: int = len(pictures.names())
    printed_deck: bool = False  # only cards of the print-and-play set
    laying_out: bool = False
    rules: Rules = field(default_factory=Rules)
    look: Look = field(default_factory=Look)
    habits: tuple[Habit, ...] = ()
    pace: Pace = DRILLED
    hiding: Hiding = "natural"


def compose(seed: int, spec: GameSpec) -> Script:
    if spec.players not in _SEATS_BY_COUNT:
        raise ValueError(f"The table seats {min(_SEATS_BY_COUNT)} to {max(_SEATS_BY_COUNT)} players.")
    seats = enumerate(zip(_NAMES, _SEATS_BY_COUNT[spec.players], strict=False))
    players = tuple(
        ScriptedPlayer(name, clock, random_build(seed * len(_NAMES) + n)) for n, (name, clock) in seats
    )
    rng = random.Random(f"script {seed}")
    others = rng.sample([name for name in pictures.names() if name != MOOSE], spec.tokens - 1)
    table = Script(players, (), seed, spec.rules, spec.look, tuple(sorted([MOOSE, *others])))
    table = replace(table, habits=spec.habits, pace=spec.pace, hiding=spec.hiding)
    composer = _Composer(rng, spec, table)
    first, *more = (composer.game() for _ in range(spec.games))
    return replace(table, rounds=first, rematches=tuple(more), laying_out=spec.laying_out)


class _Composer:
    def __init__(self, rng: random.Random, spec: GameSpec, table: Script) -> None:
        self._rng, self._spec, self._tokens = rng, spec, table.tokens
        self._players = tuple(player.name for player in table.players)
        self._others = [name for name in table.tokens if name != MOOSE]
        self._layout = lay_out(table)
        self._skills = {player: log_uniform(rng, _SKILL) for player in self._players if spec.habits}

    def game(self) -> tuple[ScriptedRound, ...]:
        standing = TrueState(self._players, due=self._rng.choice(self._players))
        pending = list(self._spec.mishaps)
        rounds: list[ScriptedRound] = []
        while not standing.winners and len(rounds) != self._spec.rounds:
            rounds.append(self._next(standing, len(rounds) + 1, pending))
            standing = rule(standing, rounds[-1], self._spec.rules).after
        if pending:
            raise ValueError(f"The game leaves no room for {', '.join(pending)}: ask for more rounds.")
        return tuple(rounds)

    def _next(self, standing: TrueState, number: int, pending: list[FlagKind]) -> ScriptedRound:
        """Composes the next round. A mishap that it uses is removed from `pending`."""
        # Anyone may open a game, and a debt is overdue only when another card follows.
        barred = {"wrong_leader": number == 1, "unpaid_penalty": number == self._spec.rounds}
        may_end = self._spec.rounds in (None, number)
        for mishap in [*(kind for kind in pending if not barred.get(kind)), None]:
            if played := self._find(standing, mishap, may_end):
                if mishap:
                    pending.remove(mishap)
                return played
        raise ValueError("The game cannot go on without a winner: ask for fewer rounds.")

    def _find(self, standing: TrueState, mishap: FlagKind | None, may_end: bool) -> ScriptedRound | None:
        hiding = self._spec.hiding
        under_an_arm = hiding == "frequent" and self._rng.random() < _UNDER_ARM_SHARE
        for attempt in range(_ATTEMPTS // 20 if mishap else _ATTEMPTS):
            played = self._round(standing, MOOSE_SHOWN.get(mishap, self._rng.random() < 0.25))
            played = with_mishap(played, mishap, standing, self._rng) if mishap and played.presses else played
            picky = under_an_arm and attempt < _ATTEMPTS // 40
            ruled = rule(standing, played, self._spec.rules)
            shows = mishap is None or any(kind == mishap for kind, _ in ruled.flags)
            if (
                shows
                and (hiding != "avoided" or self._in_view(played, standing))
                and not (picky and self._in_view(played, standing, _ARM_HALF_WIDTH_MM / 3, glimpse_s=0))
                and (not ruled.after.winners or (may_end and mishap != "unpaid_penalty"))
            ):
                return played
        return None

    def _in_view(
        self,
        played: ScriptedRound,
        standing: TrueState,
        half_width_mm: float = _ARM_HALF_WIDTH_MM,
        glimpse_s: float = _GLIMPSE_S,
    ) -> bool:
        """Whether no fingers land under an arm that is there already."""
        for press, other in permutations(played.presses, 2):
            if press.token != other.token and other.after_s < press.after_s + glimpse_s:
                target, place = (self._place_mm(each.token, standing) for each in (other, press))
                for shoulder in self._layout.seats[other.player].shoulders_mm.values():
                    relative = (place - target) / unit(shoulder - target)
                    if relative.real > 0 and abs(relative.imag) < half_width_mm:
                        return False
        return True

    def _place_mm(self, token: str, standing: TrueState) -> complex:
        owner = standing.owners.get(token)
        return self._layout.seats[owner].front_mm if owner else self._layout.homes_mm[token]

    def _round(self, standing: TrueState, moose: bool) -> ScriptedRound:
        rng, card = self._rng, self._card(standing, moose)
        hands = dict.fromkeys(self._players, 2)
        presses: list[ScriptedPress] = []
        for token in sorted(rng.sample(card, len(card)), key=lambda token: token != MOOSE):
            free = [
                player for player, left in hands.items() if left and self._reaches(player, token, standing)
            ]
            racers = self._racers(free, min(len(free), self._crowd(token, may_skip=bool(presses))))
            presses += self._race(token, racers, card)
            hands.update({player: hands[player] - 1 for player in racers})
        if "search" in self._spec.habits and rng.random() < _WRONG_PRESS_SHARE:
            wrong = rng.choice([name for name in self._others if name not in card])
            free = [p for p, left in hands.items() if left and self._reaches(p, wrong, standing)]
            presses += self._race(wrong, self._racers(free, 1), card)
        returns = rng.sample(list(standing.owners), len(standing.owners) // 2)
        return ScriptedRound(card, tuple(presses), by=standing.due, returns=tuple(returns))

    def _racers(self, free: list[str], count: int) -> list[str]:
        """In the order in which they land."""
        if not self._skills:
            return self._rng.sample(free, count)
        return sorted(free, key=lambda player: self._rng.expovariate(self._skills[player]))[:count]

    def _card(self, standing: TrueState, moose: bool) -> tuple[str, ...]:
        rng = self._rng
        if self._spec.printed_deck:
            return rng.choice(
                [c for c in printed_deck() if (MOOSE in c) == moose and {*c} <= {*self._tokens}]
            )
        # In a short clip, held tokens come up more often than in a real deck, or it would have no steals.
        held_odds = 1 if self._spec.rounds is None else 4
        odds = {name: held_odds if name in standing.owners else 1 for name in self._others}
        drawn = sorted(odds, key=lambda name: rng.expovariate(odds[name]))
        return tuple(sorted(([MOOSE] * moose + drawn)[: rng.randint(3, 5)]))

    def _reaches(self, player: str, token: str, standing: TrueState) -> bool:
        away_mm = abs(self._place_mm(token, standing) - self._layout.seats[player].front_mm)
        return token == MOOSE or away_mm < _REACH_MM

    def _crowd(self, token: str, may_skip: bool) -> int:
        if token == MOOSE and self._spec.rules.moose_rule:
            return len(self._players)
        if self._rng.random() < self._spec.contests:
            return self._rng.choice((2, 2, 2, 2, 2, 3))
        return 0 if may_skip and self._rng.random() < 0.3 else 1

    def _race(self, token: str, racers: list[str], card: tuple[str, ...]) -> list[ScriptedPress]:
        rng, presses = self._rng, []
        # Nobody has to hunt for the Moose.
        hunted, pace = "search" in self._spec.habits and token != MOOSE, self._spec.pace
        after_s = log_uniform(rng, pace.search_s) if hunted else rng.uniform(*pace.find_s)
        landings: tuple[Landing, ...] = (*_LANDINGS, "soft") if hunted else _LANDINGS
        for player in racers:
            press = ScriptedPress(
                player, token, after_s, landing=rng.choice(landings), against=rng.random() < 0.4
            )
            if after_s > 1.3 and rng.random() < 0.12:
                press = replace(press, feint=rng.choice([name for name in self._others if name not in card]))
            presses.append(press)
            after_s += self._gap_s() if len(presses) == 1 else rng.uniform(0.03, 0.2)
        return presses

    def _gap_s(self) -> float:
        if self._spec.gaps_s:
            return self._rng.choice(self._spec.gaps_s)
        return log_uniform(self._rng, self._spec.pace.gap_s)
