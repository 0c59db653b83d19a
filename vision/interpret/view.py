"""Says when the camera has moved, and when the table is out of sight."""

from collections.abc import Iterator

from vision.interpret import notices
from vision.observations import Notice
from vision.states import FrameState, Layout

# In token widths. A camera that only sways never settles, and needs no notice.
CAMERA_MOVED, SETTLED = 0.15, 0.03
CAMERA_SETTLE_S, LOST_S = 0.7, 2.0


class ViewMonitor:
    def __init__(self, layout: Layout) -> None:
        self._token_px = layout.token_px
        self._known_px: float | None = None
        self._shift_px = self._since_s = 0.0
        self._lost_at_s: float | None = None
        self._told_lost = False

    def see(self, state: FrameState) -> Iterator[Notice]:
        if not state.view.table_found:
            self._lost_at_s = self._lost_at_s or state.at_s
            if state.at_s > self._lost_at_s + LOST_S and not self._told_lost:
                self._told_lost = True
                yield notices.table_lost(self._lost_at_s)
            return
        shift_px, self._lost_at_s, self._told_lost = state.view.camera_shift_px, None, False
        if self._known_px is None:
            self._known_px = shift_px
        if abs(shift_px - self._shift_px) > SETTLED * self._token_px:
            self._shift_px, self._since_s = shift_px, state.at_s
        elif (
            state.at_s > self._since_s + CAMERA_SETTLE_S
            and abs(shift_px - self._known_px) > CAMERA_MOVED * self._token_px
        ):
            self._known_px = shift_px
            yield notices.camera_moved(self._since_s)
