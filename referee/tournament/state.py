"""A tournament as its file holds it at one moment. Standings are derived from this, never stored."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from referee.house_rules import Handicap, Target
from referee.record.events import TOKENS_TO_WIN, CloseCalls, Side
from referee.record.names import before_number

# More than twelve people cannot reach the middle of one table.
TABLE_SIZES = range(2, 13)
USUAL_TABLE_SIZE = 4

Stage = Literal["swiss", "knockout", "final"]
Source = Literal["organiser", "table"]


@dataclass(frozen=True)
class Variant:
    token_side: Side = "colour"
    card_side: Side = "colour"
    moose_rule: bool = True
    any_fingers: bool = False
    strict: bool = False
    target: Target = TOKENS_TO_WIN
    close_calls: CloseCalls = "ask"


@dataclass(frozen=True)
class TableCamera:
    id: str
    name: str
    table: int  # 0 for none


@dataclass(frozen=True)
class RoundClock:
    ends_at_s: float | None  # in Unix time, while it runs
    left_s: float | None  # while it is paused

    @property
    def is_running(self) -> bool:
        return self.ends_at_s is not None

    def seconds_left(self, now_s: float) -> float:
        return max(0.0, (self.left_s or 0.0) if self.ends_at_s is None else self.ends_at_s - now_s)


@dataclass(frozen=True)
class Participant:
    name: str
    dropped: bool = False
    misses: frozenset[int] = frozenset()
    checked_in: bool = False

    def plays(self, round_number: int) -> bool:
        return not self.dropped and round_number not in self.misses

    @property
    def is_here(self) -> bool:
        """Checked in, and due to play round 1."""
        return self.checked_in and self.plays(1)


@dataclass(frozen=True)
class OpenCall:
    """A close call or a doubt that nobody has ruled on. `round` counts the cards of one game."""

    round: int
    token: str
    players: tuple[str, ...]


@dataclass(frozen=True)
class Conduct:
    """What a game's record says about one player, beyond the score."""

    reactions_s: tuple[float, ...] = ()
    presses: int = 0
    penalty_tokens: int = 0
    false_moose: int = 0
    false_starts: int = 0


@dataclass(frozen=True)
class GameResult:
    scores: Mapping[str, int]  # in the order of the record's players, if it comes from one
    calls: tuple[OpenCall, ...] = ()
    held: bool = False
    conduct: Mapping[str, Conduct] = field(default_factory=dict)
    typed: bool = False  # by a person, so any record beside it does not decide
    doubts: tuple[OpenCall, ...] = ()
    cast: tuple[str, ...] = ()  # the roster's names for the players of that record, in its order

    def among(self, players: Collection[str]) -> "GameResult":
        """Without those whom the record lists, but who have no place at the table."""
        return replace(self, scores={name: tokens for name, tokens in self.scores.items() if name in players})

    def renamed(self, old: str, new: str) -> "GameResult":
        def now(name: str) -> str:
            return new if name == old else name

        return replace(
            self,
            scores={now(name): tokens for name, tokens in self.scores.items()},
            calls=tuple(replace(call, players=tuple(map(now, call.players))) for call in self.calls),
            conduct={now(name): conduct for name, conduct in self.conduct.items()},
            cast=tuple(map(now, self.cast)),
        )

    @property
    def winners(self) -> tuple[str, ...]:
        most = max(self.scores.values())
        return tuple(name for name, tokens in self.scores.items() if tokens == most)

    def place(self, name: str) -> int:
        """1 for the winners; equal scores share a place."""
        return 1 + sum(tokens > self.scores[name] for tokens in self.scores.values())

    def __str__(self) -> str:
        ranked = sorted(self.scores.items(), key=lambda score: (-score[1], score[0]))
        return ", ".join(f"{name}{before_number(name)}{tokens}" for name, tokens in ranked)


@dataclass(frozen=True)
class Entry:
    """One report of a game. None is ever deleted: a table names the one that counts."""

    id: int
    outcome: GameResult
    source: Source
    has_record: bool
    evidence: int = 0  # changes whenever its pictures do


@dataclass(frozen=True)
class TournamentTable:
    round: int
    number: int
    players: tuple[str, ...]
    entry: Entry | None = None
    set_aside: tuple[Entry, ...] = ()
    time_called: bool = False  # by the desk, whatever the clock says

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Its result, and all that waits for the desk. A table with any of them has played."""
        return (self.entry, *self.set_aside) if self.entry else self.set_aside

    @property
    def report(self) -> Entry | None:
        """The scores from the players' phone, while they wait for the desk."""
        return next((entry for entry in self.set_aside if not entry.has_record), None)

    @property
    def outcome(self) -> GameResult | None:
        """The result that counts: none while the game is unreported or held for a ruling."""
        return self.entry.outcome if self.entry and not self.entry.outcome.held else None

    @property
    def is_held(self) -> bool:
        return self.entry is not None and self.entry.outcome.held

    @property
    def place(self) -> dict[str, int]:
        """As events and refusals name it."""
        return {"round": self.round, "table": self.number}

    def __str__(self) -> str:
        return f"table {self.number} of round {self.round}"


@dataclass(frozen=True)
class TournamentRound:
    number: int
    stage: Stage
    tables: tuple[TournamentTable, ...]
    secret: str = field(default="", repr=False)
    clock: RoundClock | None = None

    def time_is_called(self, table: TournamentTable, now_s: float) -> bool:
        return table.time_called or (self.clock is not None and self.clock.seconds_left(now_s) == 0)

    @property
    def waiting(self) -> tuple[TournamentTable, ...]:
        return tuple(table for table in self.tables if table.outcome is None)

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(name for table in self.tables for name in table.players)

    def table_of(self, name: str) -> TournamentTable | None:
        return next((table for table in self.tables if name in table.players), None)


@dataclass(frozen=True)
class Tournament:
    title: str
    table_size: int
    seed: int
    finished: bool
    players: tuple[Participant, ...]
    rounds: tuple[TournamentRound, ...]
    revision: int
    variant: Variant | None = None  # none: each table chooses its own
    auto_accept: bool = False  # scores from a slip's code count without the desk
    round_minutes: int = 0
    cameras: tuple[TableCamera, ...] = ()
    handicaps: Mapping[str, Handicap] = field(default_factory=dict)  # those that the desk has set

    @property
    def target(self) -> int:
        return self.variant.target if self.variant else TOKENS_TO_WIN

    def handicaps_of(self, players: Collection[str]) -> dict[str, Handicap]:
        """Until the variant is set, a player for whom the desk has set nothing is left to their table."""
        return {p: self.handicaps.get(p, Handicap()) for p in players if self.variant or p in self.handicaps}

    @property
    def current(self) -> TournamentRound | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def open_round(self) -> TournamentRound | None:
        return self.current if self.current and self.current.waiting else None

    @property
    def is_cut(self) -> bool:
        return self.current is not None and self.current.stage != "swiss"

    @property
    def is_over(self) -> bool:
        after_final = self.current is not None and self.current.stage == "final"
        return (self.finished or after_final) and self.open_round is None

    def table(self, round_number: int, number: int) -> TournamentTable | None:
        tables = self.rounds[round_number - 1].tables if 1 <= round_number <= len(self.rounds) else ()
        return next((table for table in tables if table.number == number), None)

    def tables(self, stage: Stage | None = None) -> Iterator[TournamentTable]:
        """Every table in the order of play, or those of one stage."""
        return (table for one in self.rounds if stage in (None, one.stage) for table in one.tables)
