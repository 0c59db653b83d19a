"""What the live referee is asked to do and is doing, in plain values."""

from dataclasses import dataclass, field
from pathlib import Path

from referee.errors import Wordings
from referee.live.seating import Seating
from referee.options import Options
from referee.practice.view import PracticeView
from referee.season.new_bests import NewBest
from referee.seats import Player
from referee.tournament.client import TableLink


@dataclass(frozen=True)
class LiveOptions:
    out: Path
    options: Options
    resume: bool = False
    save_video: bool = False
    link: TableLink | None = None
    every_frame: bool = False  # however late that makes the rulings
    stays_up: bool = True  # after the end of a recording
    practice: bool = False  # the table is tested first


@dataclass(frozen=True)
class Status:
    options: Options
    phase: str  # the watcher's
    seating: Seating
    size_px: tuple[int, int]  # of the picture
    drawn: str | None  # who should turn the first card
    paused: bool
    was_away: bool  # the game was resumed, and it is not yet known where its tokens lie
    connected: bool
    catching_up: bool
    ended: bool
    lagging: bool
    is_thinning: bool  # frames between races go unjudged
    asked_for: tuple[int, int, int] | None  # the camera's width, height and rate
    rate_hz: int
    close_call_ms: int
    trouble: Wordings | None = field(hash=False)  # why the record cannot be written
    tournament: str  # how far the game has got on its way there
    practice: PracticeView | None
    was_tested: bool  # by a practice or by a game
    bests: tuple[NewBest, ...] = ()  # that the finished game has brought
    recorded: frozenset[str] = frozenset()  # the names and phrases that have a recording
    people: tuple[Player, ...] = ()  # from earlier games, the latest first
