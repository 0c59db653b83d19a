"""One practice at a live table: it gives each prompt in turn, and ends with a verdict."""

from collections.abc import Callable
from functools import partial
from itertools import count

from msgspec.structs import replace

from referee.errors import Refused
from referee.live.seating import Seating
from referee.options import Options
from referee.practice.report import PRACTICE_FORMAT, PracticeManifest
from referee.practice.steps import Prompt, Step, plan, token_for
from referee.practice.verdict import Verdict
from referee.practice.view import CardShown, PracticeView, Stage, Target
from referee.record.events import Place
from referee.seeing.camera import CameraFeed, Footage
from referee.seeing.live import advice_on
from referee.seeing.practice import Frame, PracticeWatcher, TokenSet, Watcher, packed
from referee.seeing.reporting import versions
from referee.seeing.table_view import SLOW_HZ
from referee.video.tape import Tape

STEP_S = 20.0  # to hear a prompt, find its token and do it
LEAD_IN_S = 6.0  # of the report's video, for the table to be learnt
MOST_DROPPED = 0.02  # of the frames

_runs = count()


class Practice:
    """Use it from one thread at a time. The roll call comes first, and the first card begins the steps."""

    def __init__(self, watcher: Watcher, feed: CameraFeed) -> None:
        self._run, self._feed, self._tape = next(_runs), feed, Tape()
        self._watching = PracticeWatcher(watcher)
        self._options = Options()  # as they were when the steps began
        self._prompts: list[Prompt] = []
        self._steps: list[Step] = []
        self._cards: list[CardShown] = []
        self._target: Target | None = None
        self._used: list[Place] = []
        self._clear_frame: Frame | None = None  # after the cards, when no hand is out
        self._faults: tuple[str, ...] | None = None  # the camera's, once it is over
        self._token_set: TokenSet | None = None  # and the set that it was played with
        self._frames = self._dropped_before = 0

    @property
    def is_over(self) -> bool:
        return self._faults is not None

    @property
    def is_under_way(self) -> bool:
        return bool(self._prompts) and not self.is_over

    @property
    def verdict(self) -> Verdict | None:
        return None if self._faults is None else Verdict.of(self._prompts, self._steps, self._faults)

    def use(self, watcher: Watcher) -> None:
        """The table has a new watcher."""
        self._watching = PracticeWatcher(watcher)

    def watch(self, item: Footage, options: Options, seating: Seating) -> None:
        self._watching.feed(item)
        if self.is_over:
            return
        if not self._prompts:
            self._tape.add(item, LEAD_IN_S)
            if self._watching.trials.has_card and _is_called(seating):
                self._begin(options)
            return
        self._tape.add(item)
        self._frames += item is self._watching.frame
        if self._is_step_over():
            self._end_step()

    def skip(self, step: int, options: Options, seating: Seating) -> None:
        """People say that they have done their part, so the step counts as it has been seen."""
        if step != len(self._steps):
            return
        if not (self._prompts or self.is_over) and _is_called(seating):
            self._begin(options)
        if self.is_under_way:
            self._end_step()
        else:
            self.end(options)

    def end(self, options: Options) -> None:
        if self.is_over:
            return
        frame, camera = self._clear_frame or self._watching.frame, self._feed.camera
        self._token_set = self._watching.token_set
        view = advice_on(frame, options) if frame else None
        faults = [kind for kind, _ in view.notes if kind in view.blocking] if view else ["no_tokens"]
        faults += ["slow"] if 0 < camera.rate_hz < SLOW_HZ else []
        # A file waits for a slow computer, and so loses no frame.
        dropped = camera.dropped - self._dropped_before if self._prompts and not camera.is_file else 0
        self._faults = (*faults, *(["lagging"] if dropped > MOST_DROPPED * self._frames else []))

    def check_card(self, step: int, is_right: bool) -> None:
        if step not in (card.step for card in self._cards):
            raise Refused("no_practice")
        self._steps[step] = replace(self._steps[step], is_card_right=is_right)

    def view(self, seating: Seating) -> PracticeView:
        is_waiting = not (self._prompts or self.is_over)
        waiting_for: Stage = "first_card" if _is_called(seating) else "roll_call"
        return PracticeView(
            run=self._run,
            stage="over" if self.is_over else "under_way" if self._prompts else waiting_for,
            called=seating.called.name if is_waiting and seating.called else None,
            players=tuple(player.name for player in self._options.players),
            prompts=(Prompt("card"),) if is_waiting else tuple(self._prompts),
            steps=tuple(self._steps),
            target=None if self.is_over else self._target,
            cards=tuple(self._cards),
            verdict=self.verdict,
            has_report=bool(self._steps and self._token_set),
        )

    def report_maker(self) -> Callable[[], bytes]:
        """What it returns takes a while, and may be called from any thread."""
        options, token_set = self._options, self._token_set
        if not (self._steps and token_set):
            raise Refused("no_practice")
        manifest = PracticeManifest(
            format=PRACTICE_FORMAT,
            clip_starts_at_s=0.0,
            size_px=self._feed.camera.size_px,
            seats=tuple(player.clock for player in options.players),
            steps=tuple(self._steps),
            token_side=options.token_side,
            card_side=options.card_side,
            open_seats=options.open_seats,
            any_fingers=self._any_fingers,
            camera_faults=self._faults or (),
            versions=versions(),
        )
        return partial(packed, self._tape, token_set, manifest)

    @property
    def _any_fingers(self) -> tuple[int, ...]:
        options = self._options
        return tuple(
            seat for seat, each in enumerate(options.players) if options.any_fingers or each.is_child
        )

    def _begin(self, options: Options) -> None:
        self._options, self._prompts = options, list(plan(len(options.players)))
        self._dropped_before = self._feed.camera.dropped

    def _is_step_over(self) -> bool:
        prompt, trials = self._prompts[len(self._steps)], self._watching.trials
        if prompt.kind == "card" and trials.has_card:
            return trials.is_card_read
        if prompt.kind == "hover" and prompt.token and trials.has_stay_ended(prompt.token):
            return True
        return trials.now_s > trials.from_s + STEP_S or (prompt.kind != "card" and trials.are_presses_over)

    def _end_step(self) -> None:
        watching, number = self._watching, len(self._steps)
        seen, picture = watching.take(self._any_fingers)
        self._steps.append(Step(self._prompts[number], watching.trials.now_s, seen))
        if self._prompts[number].kind == "card":
            self._clear_frame = watching.frame
            if seen.card:
                self._cards.append(CardShown(number, picture, tuple(map(watching.jpeg_of, seen.card))))
        following, free = self._prompts[number + 1 :], watching.trials.free_tokens
        if not (following and free):
            self.end(self._options)
        elif seats := following[0].seats:
            token = token_for([self._options.players[seat].clock for seat in seats], free, self._used)
            self._prompts[number + 1], self._target = (
                replace(following[0], token=token),
                watching.target(token),
            )
            self._used.append(free[token])


def _is_called(seating: Seating) -> bool:
    """Whether there are enough players, and each has a seat."""
    return len(seating.players) > 1 and seating.called is None
