"""The round's clock, and calling time at one table."""

import time

from referee.errors import BadInput
from referee.tournament.state import TournamentRound, TournamentTable
from referee.tournament.store import Change, Event

MINUTES = range(1, 601)


def start(change: Change, minutes: int) -> list[Event]:
    """Also sets a running clock anew. The next round is offered the same length."""
    if minutes not in MINUTES:
        raise BadInput("no_minutes", least=MINUTES[0], most=MINUTES[-1])
    playing = _playing(change)
    if playing.clock is None:
        change.db.execute("UPDATE tournament SET round_minutes = ?", (minutes,))
    _set(change, playing, time.time() + 60 * minutes, None)
    return [change.log("clock_started", round=playing.number, minutes=minutes)]


def pause(change: Change, paused: bool) -> list[Event]:
    playing, now_s = _playing(change), time.time()
    if playing.clock is None or playing.clock.is_running != paused:
        return []
    left_s = playing.clock.seconds_left(now_s)
    _set(change, playing, *((None, left_s) if paused else (now_s + left_s, None)))
    return [change.log("clock_paused" if paused else "clock_resumed", round=playing.number)]


def call_time(change: Change, table: TournamentTable) -> list[Event]:
    if table.round != _playing(change).number or table.entry:
        raise BadInput("no_playing_table", **table.place)
    change.db.execute("INSERT OR IGNORE INTO time_calls VALUES (?, ?)", (table.round, table.number))
    return [change.log("time_called", **table.place)]


def _playing(change: Change) -> TournamentRound:
    if (playing := change.before.open_round) is None:
        raise BadInput("no_clock")
    return playing


def _set(change: Change, playing: TournamentRound, ends_at_s: float | None, left_s: float | None) -> None:
    change.db.execute("INSERT OR REPLACE INTO clocks VALUES (?, ?, ?)", (playing.number, ends_at_s, left_s))
