"""A tournament as its file holds it at one moment. Standings are derived from this, never stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

# More than twelve people cannot reach the middle of one table.
TABLE_SIZES = range(2, 13)
USUAL_TABLE_SIZE = 4

Stage = Literal["swiss", "knockout", "final"]
Source = Literal["organiser", "table"]


@dataclass(frozen=True)
class Player:
    name: str
    dropped: bool = False
    misses: frozenset[int] = frozenset()

    def plays(self, round_number: int) -> bool:
        return not self.dropped and round_number not in self.misses


@dataclass(frozen=True)
class OpenCall:
    """A close call that nobody has ruled on. `round` counts the cards of one game."""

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
class Outcome:
    scores: Mapping[str, int]  # in the order of the record's players, if it comes from one
    calls: tuple[OpenCall, ...] = ()
    held: bool = False
    conduct: Mapping[str, Conduct] = field(default_factory=dict)
    typed: bool = False  # by a person, so any record beside it does not decide

    @property
    def winners(self) -> tuple[str, ...]:
        most = max(self.scores.values())
        return tuple(name for name, tokens in self.scores.items() if tokens == most)

    def place(self, name: str) -> int:
        """1 for the winners; equal scores share a place."""
        return 1 + sum(tokens > self.scores[name] for tokens in self.scores.values())

    def __str__(self) -> str:
        ranked = sorted(self.scores.items(), key=lambda score: (-score[1], score[0]))
        return ", ".join(f"{name} {tokens}" for name, tokens in ranked)


@dataclass(frozen=True)
class Entry:
    """One report of a game. None is ever deleted: a table names the one that counts."""

    id: int
    outcome: Outcome
    source: Source
    has_record: bool


@dataclass(frozen=True)
class Table:
    round: int
    number: int
    players: tuple[str, ...]
    entry: Entry | None = None
    set_aside: tuple[Entry, ...] = ()

    @property
    def outcome(self) -> Outcome | None:
        """The result that counts: none while the game is unreported or held for a ruling."""
        return self.entry.outcome if self.entry and not self.entry.outcome.held else None

    @property
    def is_held(self) -> bool:
        return self.entry is not None and self.entry.outcome.held

    def __str__(self) -> str:
        return f"table {self.number} of round {self.round}"


@dataclass(frozen=True)
class Round:
    number: int
    stage: Stage
    tables: tuple[Table, ...]

    @property
    def waiting(self) -> tuple[Table, ...]:
        return tuple(table for table in self.tables if table.outcome is None)

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(name for table in self.tables for name in table.players)

    def table_of(self, name: str) -> Table | None:
        return next((table for table in self.tables if name in table.players), None)


@dataclass(frozen=True)
class Tournament:
    title: str
    table_size: int
    seed: int
    finished: bool
    players: tuple[Player, ...]
    rounds: tuple[Round, ...]
    revision: int

    @property
    def current(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def open_round(self) -> Round | None:
        return self.current if self.current and self.current.waiting else None

    @property
    def is_cut(self) -> bool:
        return self.current is not None and self.current.stage != "swiss"

    @property
    def is_over(self) -> bool:
        after_final = self.current is not None and self.current.stage == "final"
        return (self.finished or after_final) and self.open_round is None

    def tables(self, stage: Stage | None = None) -> Iterator[Table]:
        """Every table in the order of play, or those of one stage."""
        return (table for one in self.rounds if stage in (None, one.stage) for table in one.tables)
