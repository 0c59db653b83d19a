"""What a live game gives up when the computer cannot keep up: the least valuable work first."""

import math
from collections import deque
from typing import Literal, get_args

Work = Literal["spectators", "clips", "lulls"]
ORDER: tuple[Work, ...] = get_args(Work)

LATE_S = 0.25  # a frame that has waited for less is on time
CHECK_EVERY_S = 0.5
CATCHING_UP = 0.25  # of a second each second: after a hitch, a computer that gains so much needs no help
TAKEN_UP_AFTER_S = 20.0  # on time, which is longer than a round; then the last thing given up comes back
LULL_STEP_S = 0.9 / 15  # between frames, which come a little unevenly. Hands are still followed at that rate
SPANS_KEPT = 200


class Pace:
    """Races keep every frame, however far behind it is."""

    def __init__(self, keeps_every_frame: bool = False) -> None:
        self.given_up: tuple[Work, ...] = ()
        self.thinned_s: deque[tuple[float, float]] = deque(maxlen=SPANS_KEPT)  # where frames went unjudged
        self._order = ORDER[:1] if keeps_every_frame else ORDER
        self._checked: tuple[float, float] | None = None  # while it is late: when, and by how much
        self._changed_at_s = self._kept_at_s = -math.inf
        self._is_thinning = self._is_between_kept = False

    def note(self, at_s: float, waited_s: float, is_lull: bool) -> None:
        """Call it for each frame, before asking about that frame."""
        self._follow(at_s, waited_s)
        self._is_between_kept = is_lull and at_s < self._kept_at_s + LULL_STEP_S
        if not self._is_between_kept:
            self._kept_at_s = at_s
        if not self.judges_frame:
            from_s = self.thinned_s.pop()[0] if self._is_thinning and self.thinned_s else at_s
            self.thinned_s.append((from_s, at_s))
        self._is_thinning = (
            is_lull and "lulls" in self.given_up and (self._is_thinning or not self.judges_frame)
        )

    @property
    def encodes_frame(self) -> bool:
        return not (self._is_between_kept and "clips" in self.given_up)

    @property
    def judges_frame(self) -> bool:
        return not (self._is_between_kept and "lulls" in self.given_up)

    def _follow(self, at_s: float, waited_s: float) -> None:
        if waited_s < LATE_S:
            self._checked = None
            if self.given_up and at_s > self._changed_at_s + TAKEN_UP_AFTER_S:
                self.given_up, self._changed_at_s = self.given_up[:-1], at_s
        elif self._checked is None:
            self._checked = at_s, waited_s
        elif (passed_s := at_s - self._checked[0]) >= CHECK_EVERY_S:
            if self._checked[1] - waited_s < CATCHING_UP * passed_s:
                self.given_up, self._changed_at_s = self._order[: len(self.given_up) + 1], at_s
            self._checked = at_s, waited_s
