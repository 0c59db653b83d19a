"""The cameras of a tournament: which table each is at, and what each last reported.

A camera's table is stored in the file. Its reports are kept only in memory, since it repeats them.
"""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from referee.errors import BadInput
from referee.tournament.client import HEARTBEAT_S, Assignment, Heartbeat
from referee.tournament.names import checked_name
from referee.tournament.state import TableCamera, Tournament, TournamentTable
from referee.tournament.store import Change, Event

# A busy laptop or a crowded network may miss a few heartbeats.
CAMERA_LOST_AFTER_S = 6 * HEARTBEAT_S
MOST_CAMERAS = 500
LAST_TABLE = 2500  # of the largest field, two to a table

State = Literal["done", "question", "reported", "lost", "called", "setting_up", "playing"]


@dataclass(frozen=True)
class TableState:
    state: State
    has_camera: bool
    scores: Mapping[str, int]  # as they run, if a camera is watching these players
    missing: tuple[str, ...]


@dataclass(frozen=True)
class CameraSnapshot:
    """The cameras' reports at one moment. `version` rises whenever another field changes."""

    version: int = 0
    heard: Mapping[str, Heartbeat] = field(default_factory=dict)  # by camera, without those that are silent
    time_is_up: bool = False

    def is_lost(self, camera: TableCamera) -> bool:
        return camera.id not in self.heard or not self.heard[camera.id].connected

    def of(self, tournament: Tournament, table: TournamentTable) -> TableState:
        is_current = table.round == len(tournament.rounds)
        cameras = [camera for camera in tournament.cameras if camera.table == table.number and is_current]
        beats = (self.heard[camera.id] for camera in cameras if camera.id in self.heard)
        beat = next((beat for beat in beats if (beat.round, beat.table) == (table.round, table.number)), None)
        is_asked_there = beat is not None and beat.question and not table.entry
        states: dict[State, object] = {
            "question": is_asked_there or table.is_held or any(entry.has_record for entry in table.set_aside),
            "reported": table.report,
            "done": table.outcome,
            "lost": cameras and all(map(self.is_lost, cameras)),
            "called": table.time_called or (self.time_is_up and is_current),
            "setting_up": cameras and not (beat and beat.scores),
            "playing": True,
        }
        state = next(state for state, applies in states.items() if applies)
        if beat is None or table.entry:
            return TableState(state, bool(cameras), {}, ())
        return TableState(
            state, True, beat.scores, tuple(name for name in beat.missing if name in table.players)
        )


class CameraMonitor:
    """Keeps each camera's latest heartbeat. Any thread may use it."""

    def __init__(self) -> None:
        self._beats: dict[str, tuple[float, Heartbeat]] = {}
        self._snapshot, self._lock = CameraSnapshot(), threading.Lock()

    def hear(self, beat: Heartbeat) -> None:
        with self._lock:
            self._beats[beat.camera] = time.monotonic(), beat

    def snapshot(self, tournament: Tournament) -> CameraSnapshot:
        clock = tournament.current.clock if tournament.current else None
        time_is_up = clock is not None and clock.seconds_left(time.time()) == 0
        with self._lock:
            since_s = time.monotonic() - CAMERA_LOST_AFTER_S
            heard = {camera: beat for camera, (at_s, beat) in self._beats.items() if at_s > since_s}
            if (heard, time_is_up) != (self._snapshot.heard, self._snapshot.time_is_up):
                self._snapshot = CameraSnapshot(self._snapshot.version + 1, heard, time_is_up)
            return self._snapshot


def is_in_place(tournament: Tournament, beat: Heartbeat) -> bool:
    camera = _camera(tournament, beat.camera)
    return camera is not None and beat.claims in (0, camera.table)


def register(change: Change, beat: Heartbeat) -> list[Event]:
    """Records a camera's table. One that asks for no table gets the first without a camera."""
    cameras = change.before.cameras
    if is_in_place(change.before, beat):
        return []
    if len(cameras) >= MOST_CAMERAS and _camera(change.before, beat.camera) is None:
        raise BadInput("no_more_cameras", most=MOST_CAMERAS)
    free = min(set(range(1, len(cameras) + 2)) - {camera.table for camera in cameras})
    camera = TableCamera(beat.camera, checked_name(beat.name), beat.claims or free)
    _put(change, camera)
    return [change.log("camera_joined", name=camera.name, table=camera.table)]


def move(change: Change, camera_id: str, table: int) -> list[Event]:
    """Moves a camera to a table, or to none with 0. A camera that was at that table swaps with it."""
    if (camera := _camera(change.before, camera_id)) is None:
        raise BadInput("no_such_camera")
    displaced = [other for other in change.before.cameras if other.table == table != 0 and other != camera]
    events = []
    for each, number in ((camera, table), *((other, camera.table) for other in displaced)):
        _put(change, TableCamera(each.id, each.name, number))
        events.append(change.log("camera_moved" if number else "camera_idle", name=each.name, table=number))
    return events


def assignment(tournament: Tournament, number: int, now_s: float) -> Assignment:
    """What a table should play. It has no players if the round has no such table."""
    played, table = tournament.current, tournament.table(len(tournament.rounds), number)
    clock = played.clock if played and table and not table.entry else None
    return Assignment(
        round=len(tournament.rounds),
        table=number,
        players=table.players if table else (),
        title=tournament.title,
        stage=played.stage if played else "swiss",
        variant=tournament.variant,
        handicaps=tournament.handicaps_of(table.players if table else ()),
        left_s=clock.seconds_left(now_s) if clock else None,
        clock_runs=clock is not None and clock.is_running,
        time_called=bool(played and table and not table.entry and played.time_is_called(table, now_s)),
        is_in=bool(table and table.entry),
    )


def table_of(tournament: Tournament, camera_id: str) -> int:
    camera = _camera(tournament, camera_id)
    return camera.table if camera else 0


def _camera(tournament: Tournament, camera_id: str) -> TableCamera | None:
    return next((camera for camera in tournament.cameras if camera.id == camera_id), None)


def _put(change: Change, camera: TableCamera) -> None:
    if not 0 <= camera.table <= LAST_TABLE:
        raise BadInput("no_table_number", most=LAST_TABLE)
    query = "INSERT INTO cameras VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET table_number = ?"
    change.db.execute(query, (camera.id, camera.name, camera.table, camera.table))
