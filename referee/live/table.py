"""The table as it is set up and watched: who sits where, and the pipeline that records their game."""

import secrets
from dataclasses import replace

from referee.errors import Refused
from referee.live.forms import MooseForm
from referee.live.resuming import Rerun, resumed
from referee.live.seating import Seating
from referee.live.status import LiveOptions
from referee.options import Options
from referee.practice.session import Practice
from referee.seeing.camera import CameraFeed, Footage, Sound
from referee.seeing.converter import TIME_DIGITS
from referee.seeing.live import LiveGameRecorder, moose_place, moose_presses, start_roll_call
from referee.seeing.pipeline import Pipeline


class WatchedTable:
    """Use it from one thread at a time."""

    def __init__(self, plan: LiveOptions, options: Options, feed: CameraFeed) -> None:
        self._plan, self._is_file = plan, feed.camera.is_file
        self.now_s = 0.0  # of the last frame, as the record would write it
        self.recorder, self._rerun = (
            resumed(plan.out, options, feed)
            if plan.resume
            else (LiveGameRecorder(plan.out, options), Rerun())
        )
        self.pipeline = Pipeline(self.recorder)
        self.seating, self._drawn = self._seating_of(self.options), _draw(self.options)
        if self.recorder.writer is None:
            start_roll_call(self.pipeline.watcher, self.options)
        self.practice = Practice(self.pipeline.watcher, feed) if plan.practice else None

    @property
    def options(self) -> Options:
        return self.recorder.options

    @property
    def first_leader(self) -> str | None:
        return self.options.leader or self._drawn

    @property
    def is_lull(self) -> bool:
        """A practice has races without cards."""
        return self.practice is None and self.pipeline.watcher.is_lull

    def watch(self, item: Footage, is_judged: bool = True) -> bool:
        """Returns whether the footage is of this game, and not of a practice or of an earlier game."""
        if not isinstance(item, Sound):
            self.now_s = round(item.at_s, TIME_DIGITS)
        if self._rerun.start_s and self.now_s <= self._rerun.start_s:
            return False
        while self._rerun.pauses and self._rerun.pauses[0].at_s < self.now_s:
            self.recorder.paused = self._rerun.pauses.popleft().action == "pause"
        if self.practice:
            self.practice.watch(item, self.options, self.seating)
            # Before and after the steps, a card begins nothing, and the roll call must go on.
            if not (self.practice.is_under_way or self.pipeline.watcher.roll_call):
                self._watch_anew(self.options)
        elif is_judged:
            self.pipeline.feed(item)
        has_begun = self.recorder.writer or (self.practice and self.practice.is_under_way)
        for clock, hand in () if has_begun else moose_presses(self.pipeline.watcher, self.options):
            self.arrange(self.options, self.seating.answered(clock, hand))
            if self.practice:
                self._keep_the_moose()
        return self.practice is None

    def choose_moose(self, form: MooseForm) -> None:
        self.pipeline.watcher.name_moose((form.x, form.y))
        self.recorder.options = replace(self.options, moose=f"{form.x},{form.y}")

    def draw_leader(self) -> None:
        self.recorder.options = replace(self.options, leader=_draw(self.options))

    def arrange(self, options: Options, seating: Seating) -> None:
        """Applies new options and seats. Vision restarts only if the change affects what it looks for."""
        recorder, watcher = self.recorder, self.pipeline.watcher
        before, players = self.seating.players, seating.players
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
            self._watch_anew(options)
        self.seating, self._drawn = seating, renamed.get(self._drawn or "") or _draw(options)

    def start_over(self, options: Options) -> None:
        """For a new game with these players."""
        self._watch_anew(replace(options, leader=None))
        self.seating, self._drawn = self._seating_of(options), _draw(options)

    def practise(self, feed: CameraFeed | None) -> None:
        """Begins a practice on that camera. With none, the next card begins a game again."""
        self._watch_anew(self.options)
        self.practice = Practice(self.pipeline.watcher, feed) if feed else None

    def _keep_the_moose(self) -> None:
        """The game after a practice has a new watcher, which has not seen this roll call."""
        is_agreed = sum(bool(chair.answers) for chair in self.seating.chairs) > 1
        if is_agreed and not self.options.moose and (place := moose_place(self.pipeline.watcher)):
            self.choose_moose(MooseForm(*place))

    def _watch_anew(self, options: Options) -> None:
        recorder = LiveGameRecorder(self._plan.out, options)
        recorder.paused = self.recorder.paused and self.recorder.writer is None
        pipeline = Pipeline(recorder)
        start_roll_call(pipeline.watcher, options)
        self._rerun.pauses.clear()
        if self._is_file:
            recorder.note_control("start", self.now_s)
        if recorder.paused:
            recorder.note_control("pause", self.now_s)
        self.pipeline.close()
        self.recorder, self.pipeline = recorder, pipeline
        if self.practice:
            self.practice.use(pipeline.watcher)

    def _seating_of(self, options: Options) -> Seating:
        """A tournament says who plays, but only the roll call can say where they sit."""
        is_given = bool(self._plan.link or self._plan.options.players)
        return Seating.of(options.players, is_placed=self._plan.link is None, is_closed=is_given)


def _looked_for(options: Options) -> tuple[object, ...]:
    return options.token_side, options.card_side, options.moose_rule


def _clocks(options: Options) -> list[float]:
    return [player.clock for player in options.players]


def _draw(options: Options) -> str | None:
    """Picks a random leader. It binds only if somebody asked for a draw, which puts it in the options."""
    return secrets.choice(options.players).name if len(options.players) > 1 else None
