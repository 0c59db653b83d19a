"""The live referee: one thread feeds it the camera, and the page's requests steer it from others."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

from wakepy import keep

from referee.errors import CannotSave, Refused
from referee.house_rules import remember_rules, remembered_rules
from referee.live.advice import Adviser
from referee.live.broadcast import Broadcast
from referee.live.forms import SetUpForm, seat_in_order
from referee.live.output import OutputWorker
from referee.live.pace import Pace
from referee.live.seating import Seating
from referee.live.status import LiveOptions, Status
from referee.live.store import GameSnapshot, GameStore
from referee.live.table import WatchedTable
from referee.live.videos import GameVideos
from referee.live.voices import Voices
from referee.options import Options
from referee.practice.session import Practice
from referee.practice.verdict import Verdict
from referee.season.new_bests import NewBest, new_bests
from referee.season.people import Season, games_folder, known_people
from referee.seats import Player, default_number
from referee.seeing.camera import CameraFeed, Footage, Notice, Sound
from referee.seeing.pipeline import no_table

IDLE_LOOK_S = 0.25  # how soon a freed disk or the tournament's answer shows once a recording has ended
READ_RECORD_EVERY_S = 0.5  # for what other programs have written to it
NOT_RECORDED = ("camera_rate", "camera_silent")  # notices that say nothing about what was seen


class LiveGame:
    def __init__(self, feed: CameraFeed, plan: LiveOptions, output: OutputWorker) -> None:
        self.feed, self._plan, self._output = feed, plan, output
        self.store = GameStore(self._note)
        self._bests: dict[str, tuple[NewBest, ...]] = {}  # by the game's tag
        self._lock = threading.RLock()
        self._ended = self._has_played = False
        self.verdict: Verdict | None = None  # of the last practice
        self.voices = Voices(self._republish)
        self._people: tuple[Player, ...] = ()
        self._read_record_at = 0.0
        self._warnings: list[Notice] = []  # about a file; they end its record, as in `moose judge`
        options = replace(plan.options, source=feed.camera.name)
        self._table = WatchedTable(plan, options if plan.resume else self._seated(options), feed)
        self.pace = Pace(plan.every_frame)
        self.adviser = Adviser(feed, self._table, self.pace)
        self.broadcast = Broadcast(self.store)
        self._videos = GameVideos(feed, output, plan.out if plan.save_video else None, self.broadcast.video)
        self._publish()

    def run(self, stop: threading.Event) -> None:
        """Referees until `stop`. A recording's result may stay on show after its end."""
        threading.Thread(target=self._close_feed_at, args=(stop,), daemon=True).start()
        # Nobody touches the laptop during a game, so it would dim its screen and then go to sleep.
        with keep.presenting(on_fail="pass"):
            for item in self.feed.items():
                with self._changing():
                    self._take(item)
                self._release_to_spectators(item)
        if not stop.is_set():
            self._finish()
            self.broadcast.run_out()
            if self._plan.stays_up:
                self._output.say("The recording has ended. The page stays up until Ctrl-C.")
            else:
                stop.set()
        while not stop.wait(IDLE_LOOK_S):
            with self._changing() as table:
                if table.recorder.trouble:
                    self._save_the_end(table.recorder.finish)

    def close(self) -> None:
        with self._lock:
            self._videos.close(self.store.snapshot)
            self._table.pipeline.close()
        if self._table.recorder.trouble:
            raise CannotSave("last_events_unsaved", why=self._table.recorder.trouble)

    def camera_facts(self) -> dict[str, object]:
        return self.feed.facts() | {"given_up": self.pace.given_up, "thinned_s": list(self.pace.thinned_s)}

    def has_begun(self) -> bool:
        practice = self._table.practice
        return self.store.snapshot is not None or bool(practice and practice.is_under_way)

    def practise(self, is_wanted: bool) -> None:
        self.before_play(lambda table: table.practise(self.feed if is_wanted else None))

    @contextmanager
    def practising(self) -> Iterator[tuple[Practice, WatchedTable]]:
        with self._changing() as table:
            if table.practice is None:
                raise Refused("no_practice")
            yield table.practice, table

    def before_play(self, change: Callable[[WatchedTable], None]) -> None:
        """Makes a change that is allowed only before the first card."""
        with self._changing() as table:
            if table.recorder.writer or self._ended:
                raise Refused("begun")
            if table.practice and table.practice.is_under_way:
                raise Refused("practice_under_way")
            change(table)

    def set_up(self, choice: SetUpForm) -> None:
        self.before_play(lambda table: table.arrange(choice.variant_in(table.options), table.seating))

    def choose(self, choice: SetUpForm) -> None:
        """A person's choice on the page, whose house rules are offered again next time."""
        self.set_up(choice)
        if choice.target or choice.close_calls:
            remember_rules(self._table.options.target, self._table.options.close_calls)

    def recall(self) -> None:
        """Takes up the house rules last chosen on a page, unless flags gave some, and offers known people."""
        now, usual, last = self._table.options, Options(), remembered_rules()
        if (now.target, now.close_calls) == (usual.target, usual.close_calls) and not self._plan.link:
            with suppress(Refused):  # the first card has just been turned
                self.set_up(SetUpForm(target=last.target, close_calls=last.close_calls))
        known = known_people(games_folder(), self._plan.out)
        self._people = tuple(Player(each.name, 0, each.head_start_s, each.is_child) for each in known)
        self._republish()

    def change_seating(self, change: Callable[[Seating], Seating]) -> None:
        self.before_play(lambda table: table.arrange(table.options, change(table.seating)))

    def reseat(self) -> None:
        """Take up the tournament's new players."""
        self.before_play(lambda table: table.start_over(self._seated(table.options)))

    def pause(self, paused: bool) -> None:
        with self._changing() as table:
            if paused != table.recorder.paused:
                table.recorder.paused = paused
                table.recorder.note_control("pause" if paused else "go_on", table.now_s)

    def rematch(self) -> None:
        options = self._seated(self._as_played(self._table.options))
        with self._changing() as table:
            if self._ended or table.recorder.trouble:
                raise Refused("ended" if self._ended else "unsaved")
            table.practice = None
            table.recorder.note_control("rematch", table.now_s)
            self._videos.end_game(self.store.snapshot)
            self._output.close_game()
            # A resumed game pins its own token ids, which mean nothing on a table laid out anew.
            given = self._plan.options
            table.start_over(replace(options, moose=given.moose, set_path=given.set_path))

    @contextmanager
    def _changing(self) -> Iterator[WatchedTable]:
        """Gives the table to one thread at a time, and then shows the pages what has changed."""
        with self._lock:
            yield self._table
            self._publish()

    def _close_feed_at(self, stop: threading.Event) -> None:
        stop.wait()
        self.feed.close()

    def _take(self, item: Footage | Notice) -> None:
        recorder = self._table.recorder
        if not isinstance(item, Notice):
            is_sound, pace = isinstance(item, Sound), self.pace
            if not is_sound:
                pace.note(item.at_s, self.feed.waited_s, self._table.is_lull)
                self.broadcast.video.is_hurried = "spectators" in pace.given_up
            if self._table.watch(item, is_sound or pace.judges_frame) and not self.feed.catching_up:
                self._videos.add(item, self.store.snapshot, recorder.offset_s, pace.encodes_frame)
        elif item.kind == "recording":
            self._warnings.append(item)
        elif item.kind in NOT_RECORDED or recorder.writer is None or recorder.paused:
            self._output.say(item.text)
        else:
            recorder.note([item])

    def _note(self, game: GameSnapshot) -> None:
        def find_bests() -> None:
            self._bests[game.tag] = new_bests(game.record, Season.of(games_folder(), self._plan.out))

        self._output.note(game)
        if game.outcome.winners:
            self._output.later(find_bests)

    def _release_to_spectators(self, item: Footage | Notice) -> None:
        """Their picture waits for a card that the camera has seen and the record does not have."""
        table, game = self._table, self.store.snapshot
        is_unrecorded = table.pipeline.watcher.phase == "racing" and not (game and game.outcome.racing)
        if not (isinstance(item, Notice | Sound) or is_unrecorded or table.recorder.trouble):
            self.broadcast.judged(item.at_s, item.size_px, table.recorder.offset_s)

    def _finish(self) -> None:
        with self._changing() as table:
            if table.practice:
                table.practice.end(table.options)
                self._ended = True
                return
            self._save_the_end(table.pipeline.finish)
            table.recorder.note(self._warnings)
            self._ended = True
            self.store.follow(table.recorder.writer)
            if table.recorder.writer is None and not table.recorder.trouble:
                raise no_table(self.feed.camera.name)
            self._videos.close(self.store.snapshot)
            self._output.close_game()

    def _save_the_end(self, finish: Callable[[], object]) -> None:
        try:
            finish()
        except CannotSave as error:
            self._table.recorder.trouble = error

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

    def _seated(self, options: Options) -> Options:
        if self._plan.link is None:
            return options
        assignment = self._plan.link.assignment()
        options = replace(options, **asdict(assignment.variant)) if assignment.variant else options
        if not assignment.players:
            self._output.say("The tournament has seated nobody at this table yet.")
            return options
        players = tuple(
            player.with_handicap(assignment.handicaps.get(player.name, player.handicap))
            for player in seat_in_order(assignment.players, options.players)
        )
        seats = ", ".join(f"{player.name} at {player.clock:g}" for player in players)
        self._output.say(f"Round {assignment.round}, table {assignment.table}: {seats} o'clock.")
        return replace(options, players=players, open_seats=False)

    def _republish(self) -> None:
        with self._lock:
            self._publish()

    def _publish(self) -> None:
        if self._table.recorder.writer and time.monotonic() > self._read_record_at + READ_RECORD_EVERY_S:
            self._read_record_at = time.monotonic()
            self._table.recorder.writer.refresh()
        self.store.follow(self._table.recorder.writer)
        self._has_played |= self.store.snapshot is not None
        status = self._status()
        self.verdict = (status.practice and status.practice.verdict) or self.verdict
        if status.trouble and not (self.store.status and self.store.status.trouble):
            self._output.say(f"{status.trouble['terminal']} Rulings wait until they can be saved.")
        self.store.report(status)

    def _status(self) -> Status:
        recorder, feed, link = self._table.recorder, self.feed, self._plan.link
        game = self.store.snapshot
        return Status(
            options=recorder.options,
            phase=self._table.pipeline.watcher.phase,
            seating=self._table.seating,
            size_px=feed.camera.size_px,
            drawn=self._table.first_leader,
            paused=recorder.paused,
            was_away=recorder.was_away,
            recorded=self.voices.recorded,
            people=self._people,
            connected=feed.camera.connected,
            catching_up=feed.catching_up,
            ended=self._ended,
            lagging=feed.lagging,
            is_thinning="lulls" in self.pace.given_up,
            asked_for=feed.asked_for,
            rate_hz=feed.rate_hz,
            close_call_ms=feed.close_call_ms,
            trouble=recorder.trouble.wordings() if recorder.trouble else None,
            tournament=link.status if link and link.status != "idle" else "",
            bests=self._bests.get(game.tag, ()) if game and game.outcome.winners else (),
            practice=self._table.practice.view(self._table.seating) if self._table.practice else None,
            was_tested=self._has_played or self.verdict is not None,
        )
