"""The live referee: one thread feeds it the camera, and the page's requests steer it from others."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, replace

from wakepy import keep

from referee.errors import CannotSave, Refused
from referee.folder import RECORD
from referee.live.forms import MooseForm, SetUpForm, seat_in_order
from referee.live.output import OutputWorker
from referee.live.seating import Seating
from referee.live.status import LiveOptions, Status
from referee.live.store import GameStore
from referee.live.tournament_sync import TournamentSync
from referee.live.videos import GameVideos
from referee.options import Options
from referee.record.events import Control
from referee.record.reading import read_record
from referee.record.writing import last_time_s
from referee.seats import Player, default_number
from referee.seeing.camera import CameraFeed, Footage, Notice, Sound
from referee.seeing.converter import TIME_DIGITS
from referee.seeing.live import (
    LiveGameRecorder,
    advice_on,
    hands_in_view,
    moose_presses,
    start_roll_call,
    with_learnt_tokens,
)
from referee.seeing.pipeline import Pipeline, no_table
from referee.seeing.resuming import controls_in, records_in, rematch_options
from referee.seeing.table_view import HandView, TableView

# Advice takes a few tenths of a second of a core that the game may need at any moment.
ADVICE_AGE_S, HANDS_OUT_AGE_S = 3.0, 20.0
IDLE_LOOK_S = 0.25  # how soon a freed disk or the tournament's answer shows once a recording has ended
NOT_RECORDED = ("camera_rate", "camera_silent")  # notices that say nothing about what was seen


class LiveGame:
    def __init__(self, feed: CameraFeed, plan: LiveOptions, output: OutputWorker) -> None:
        self.feed, self._plan, self._output = feed, plan, output
        self.store = GameStore(output.note)
        self._lock = threading.RLock()
        self._advising = threading.Lock()
        self._advice: tuple[float, TableView] | None = None
        self._ended = False
        self._warnings: list[Notice] = []  # about a file; they end its record, as in `moose judge`
        self._now_s = 0.0  # of the last frame, as the record would write it
        self._start_s = 0.0  # earlier footage of a resumed recording belongs to earlier games
        self._pauses: deque[Control] = deque()  # those of a resumed recording that are still to come
        options = replace(plan.options, source=feed.camera.name)
        self._recorder = (
            self._resumed(options) if plan.resume else LiveGameRecorder(plan.out, self._seated(options))
        )
        self._pipeline = Pipeline(self._recorder)
        self._seating = self._seating_of(self._recorder.options)
        if self._recorder.writer is None:
            start_roll_call(self._pipeline.watcher, self._recorder.options)
        self._drawn = _draw(self._recorder.options)
        self._videos = GameVideos(feed, output, plan.out if plan.save_video else None)
        self.sync = TournamentSync(self, plan.link) if plan.link else None
        self._publish()

    def run(self, stop: threading.Event) -> None:
        """Referees until `stop`. A recording's result may stay on show after its end."""
        threading.Thread(target=self._close_feed_at, args=(stop,), daemon=True).start()
        if self.sync:
            threading.Thread(target=self.sync.follow, args=(stop,), daemon=True).start()
        # Nobody touches the laptop during a game, so it would dim its screen and then go to sleep.
        with keep.presenting(on_fail="pass"):
            for item in self.feed.items():
                with self._lock:
                    self._take(item)
                    self._publish()
        if not stop.is_set():
            self._finish()
            if self._plan.stays_up:
                self._output.say("The recording has ended. The page stays up until Ctrl-C.")
            else:
                stop.set()
        while not stop.wait(IDLE_LOOK_S):
            with self._lock:
                if self._recorder.trouble:
                    self._save_the_end()
                self._publish()

    def close(self) -> None:
        with self._lock:
            self._videos.close(self.store.snapshot)
            self._pipeline.close()
        if self._recorder.trouble:
            raise CannotSave(f"The last events could not be saved. {self._recorder.trouble}")

    def has_begun(self) -> bool:
        return self.store.snapshot is not None

    def table_view(self) -> TableView | None:
        frame, options = self.feed.camera.latest, self._recorder.options
        if frame is None:
            return None
        roll_call = self._pipeline.watcher.roll_call
        # A hand that is out for a moment would bring advice about the tokens that it hides.
        age_s = HANDS_OUT_AGE_S if roll_call and roll_call.hides_tokens else ADVICE_AGE_S
        with self._advising:
            if (advice := self._advice) is None or time.monotonic() - advice[0] > age_s:
                view = advice_on(frame, options)
                advice = self._advice = time.monotonic(), view
        table = self._pipeline.watcher.table
        return with_learnt_tokens(advice[1], table, options) if table else advice[1]

    def hands(self) -> tuple[HandView, ...]:
        return hands_in_view(self._pipeline.watcher)

    def set_up(self, choice: SetUpForm) -> None:
        with self._lock:
            self._check_not_begun()
            self._arrange(choice.variant_in(self._recorder.options), choice.seating_in(self._seating))

    def change_seating(self, change: Callable[[Seating], Seating]) -> None:
        with self._lock:
            self._check_not_begun()
            self._arrange(self._recorder.options, change(self._seating))

    def choose_moose(self, form: MooseForm) -> None:
        self._choose(lambda options: replace(options, moose=f"{form.x},{form.y}"))

    def draw_leader(self) -> None:
        self._choose(lambda options: replace(options, leader=_draw(options)))

    def pause(self, paused: bool) -> None:
        with self._lock:
            if paused != self._recorder.paused:
                self._recorder.paused = paused
                self._recorder.note_control("pause" if paused else "go_on", self._now_s)
            self._publish()

    def rematch(self) -> None:
        options = self._seated(self._as_played(self._recorder.options))
        with self._lock:
            if self._ended or self._recorder.trouble:
                raise Refused("ended" if self._ended else "unsaved")
            self._recorder.note_control("rematch", self._now_s)
            self._videos.end_game(self.store.snapshot)
            self._output.close_game()
            # A resumed game pins its own token ids, which mean nothing on a table laid out anew.
            given = self._plan.options
            self._seating = self._seating_of(options)
            self._start_over(replace(options, leader=None, moose=given.moose, set_path=given.set_path))

    def reseat(self) -> None:
        """Take up the tournament's new players, before the first card."""
        with self._lock:
            self._check_not_begun()
            options = self._seated(self._recorder.options)
            self._seating = self._seating_of(options)
            self._start_over(replace(options, leader=None))

    def _close_feed_at(self, stop: threading.Event) -> None:
        stop.wait()
        self.feed.close()

    def _take(self, item: Footage | Notice) -> None:
        if not isinstance(item, Notice):
            if not isinstance(item, Sound):
                self._now_s = round(item.at_s, TIME_DIGITS)
            if self._start_s and self._now_s <= self._start_s:
                return
            while self._pauses and self._pauses[0].at_s < self._now_s:
                self._recorder.paused = self._pauses.popleft().action == "pause"
            self._pipeline.feed(item)
            for clock, hand in moose_presses(self._pipeline.watcher, self._recorder.options):
                self._arrange(self._recorder.options, self._seating.answered(clock, hand))
            if not self.feed.catching_up:
                self._videos.add(item, self.store.snapshot, self._recorder.offset_s)
        elif item.kind == "recording":
            self._warnings.append(item)
        elif item.kind in NOT_RECORDED or self._recorder.writer is None or self._recorder.paused:
            self._output.say(item.text)
        else:
            self._recorder.note([item])

    def _finish(self) -> None:
        with self._lock:
            self._save_the_end(self._pipeline.finish)
            self._recorder.note(self._warnings)
            self._ended = True
            self.store.follow(self._recorder.writer)
            if self._recorder.writer is None and not self._recorder.trouble:
                raise no_table(self.feed.camera.name)
            self._videos.close(self.store.snapshot)
            self._output.close_game()
            self._publish()

    def _save_the_end(self, finish: Callable[[], object] | None = None) -> None:
        try:
            (finish or self._recorder.finish)()
        except CannotSave as error:
            self._recorder.trouble = str(error)

    def _choose(self, change: Callable[[Options], Options]) -> None:
        """Changes an option that only the record uses, so vision keeps the table that it has learnt."""
        with self._lock:
            self._check_not_begun()
            self._recorder.options = change(self._recorder.options)
            self._publish()

    def _check_not_begun(self) -> None:
        if self._recorder.writer or self._ended:
            raise Refused("begun")

    def _arrange(self, options: Options, seating: Seating) -> None:
        """Applies new options and seats. Vision restarts only if the change affects what it looks for."""
        recorder, watcher = self._recorder, self._pipeline.watcher
        before, players = self._seating.players, seating.players
        is_open = not seating.is_complete
        # The drawn leader survives a renaming, but is drawn again when players come or go.
        same = before.keys() == players.keys()
        renamed = {before[chair].name: player.name for chair, player in players.items()} if same else {}
        leader = renamed.get(options.leader or "")
        options = replace(options, players=tuple(players.values()), open_seats=is_open, leader=leader)
        watches_alike = _looked_for(options) == _looked_for(recorder.options)
        if watches_alike and watcher.roll_call:
            recorder.set_up(options)
            start_roll_call(watcher, options)
        elif watches_alike and _clocks(options) == _clocks(recorder.options) and not recorder.has_found_seats:
            recorder.set_up(options)  # the first card is being read, and only a name has changed
        elif watcher.phase == "racing" and not recorder.paused:
            raise Refused("begun")
        else:
            self._start_over(options)
        self._seating, self._drawn = seating, renamed.get(self._drawn or "") or _draw(options)
        self._publish()

    def _seating_of(self, options: Options) -> Seating:
        """A tournament says who plays, but only the roll call can say where they sit."""
        is_given = bool(self._plan.link or self._plan.options.players)
        return Seating.of(options.players, is_placed=self._plan.link is None, is_closed=is_given)

    def _as_played(self, options: Options) -> Options:
        """The options with the players who were found during the game, under their present names."""
        if (game := self.store.snapshot) is None or not game.outcome.seats:
            return options
        # A stranger's hand at a table of named players is no player, unless somebody has named it.
        players = tuple(
            Player(name, clock, game.outcome.game.head_start_s(name), name in game.outcome.game.children)
            for name, clock in game.outcome.seats.items()
            if game.record.game.open_seats or name in game.outcome.game.players or not default_number(name)
        )
        return replace(options, players=players, open_seats=not Seating.of(players).is_complete)

    def _start_over(self, options: Options) -> None:
        recorder = LiveGameRecorder(self._plan.out, options)
        recorder.paused = self._recorder.paused and self._recorder.writer is None
        pipeline = Pipeline(recorder)
        start_roll_call(pipeline.watcher, options)
        self._pauses.clear()
        if self.feed.camera.is_file:
            recorder.note_control("start", self._now_s)
        if recorder.paused:
            recorder.note_control("pause", self._now_s)
        self._pipeline.close()
        self._recorder, self._pipeline, self._drawn, self._advice = recorder, pipeline, _draw(options), None
        self._publish()

    def _resumed(self, options: Options) -> LiveGameRecorder:
        """Resumes the saved game. A recording is judged again from its start, with the same pauses."""
        out = self._plan.out
        record, controls = read_record(out / RECORD), controls_in(out)
        again = self.feed.camera.is_file and record.game.source == options.source
        rematch = next((line for line in controls if line.action == "rematch"), None)
        if again:
            self._start_s = max((c.at_s for c in controls if c.action in ("start", "rematch")), default=0.0)
            self.feed.hurry_to(max(last_time_s(record), self._start_s))
        if rematch:
            # The referee stopped before the next game's first card.
            recorder = LiveGameRecorder(out, rematch_options(read_record(records_in(out)[-1]), options))
            if again:
                recorder.note_control("start", rematch.at_s)
            return recorder
        if again:
            self._pauses.extend(line for line in controls if line.action in ("pause", "go_on"))
        return LiveGameRecorder.resume(out, options, again)

    def _seated(self, options: Options) -> Options:
        if self._plan.link is None:
            return options
        assignment = self._plan.link.assignment()
        options = replace(options, **asdict(assignment.variant)) if assignment.variant else options
        if not assignment.players:
            self._output.say("The tournament has seated nobody at this table yet.")
            return options
        players = seat_in_order(assignment.players, options.players)
        seats = ", ".join(f"{player.name} at {player.clock:g}" for player in players)
        self._output.say(f"Round {assignment.round}, table {assignment.table}: {seats} o'clock.")
        return replace(options, players=players, open_seats=False)

    def _publish(self) -> None:
        if self._recorder.writer:
            self._recorder.writer.refresh()
        self.store.follow(self._recorder.writer)
        status = self._status()
        if status.trouble and not (self.store.status and self.store.status.trouble):
            self._output.say(f"{status.trouble} Rulings wait until they can be saved.")
        self.store.report(status)

    def _status(self) -> Status:
        recorder, watcher, feed, link = self._recorder, self._pipeline.watcher, self.feed, self._plan.link
        return Status(
            options=recorder.options,
            phase=watcher.phase,
            seating=self._seating,
            size_px=feed.camera.size_px,
            drawn=recorder.options.leader or self._drawn,
            paused=recorder.paused,
            was_away=recorder.was_away,
            connected=feed.camera.connected,
            catching_up=feed.catching_up,
            ended=self._ended,
            lagging=feed.lagging,
            rate_hz=feed.rate_hz,
            close_call_ms=feed.close_call_ms,
            trouble=recorder.trouble,
            tournament=link.status if link and link.status != "idle" else "",
        )


def _looked_for(options: Options) -> tuple[object, ...]:
    return options.token_side, options.card_side, options.moose_rule


def _clocks(options: Options) -> list[float]:
    return [player.clock for player in options.players]


def _draw(options: Options) -> str | None:
    """Picks a random leader. It binds only if somebody asked for a draw, which puts it in the options."""
    return secrets.choice(options.players).name if len(options.players) > 1 else None
