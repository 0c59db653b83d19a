"""What the live referee is asked to do, is doing and is seeing, in plain values."""

from dataclasses import dataclass
from pathlib import Path

from referee.options import Options
from referee.record.events import Place
from referee.tournament.client import TableLink


class Refused(Exception):
    """A request that cannot be met. Its argument is the key of the phrase that says why."""


@dataclass(frozen=True)
class Plan:
    out: Path
    options: Options
    resume: bool = False
    save_video: bool = False
    link: TableLink | None = None


@dataclass(frozen=True)
class Status:
    options: Options
    phase: str  # the watcher's
    found_seats: tuple[float, ...]
    drawn: str | None  # who should turn the first card
    paused: bool
    connected: bool
    catching_up: bool
    ended: bool
    lagging: bool
    rate_hz: int
    close_call_ms: int
    trouble: str  # why the record cannot be written
    tournament: str  # how far the game has got on its way there


@dataclass(frozen=True)
class TokenView:
    centre: tuple[int, int]
    outline: tuple[Place, ...]
    radius_px: float
    is_moose: bool


@dataclass(frozen=True)
class TableView:
    """The laid-out table, before a game."""

    size_px: tuple[int, int]
    tokens: tuple[TokenView, ...]
    ready: bool
    notes: tuple[tuple[str, str], ...]  # each piece of advice: its kind, and its English text
