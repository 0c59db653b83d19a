"""`--trace`: saves what was perceived in each frame, as data and as a video."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from referee.folder import TRACE, TRACE_VIDEO
from referee.record.files import replacing
from referee.video.encoding import SilentVideo, silent_video
from vision.drawing import draw_state
from vision.states import FrameState, Layout
from vision.steady import SteadyFrame
from vision.trace import Line, TraceWriter


class StateTracer:
    """Saves the frame states alone."""

    def __init__(self, states: TraceWriter) -> None:
        self._states = states

    def note(self, line: Line, frame: SteadyFrame) -> None:
        self._states.write(line)


class VideoTracer:
    """Saves the frame states, and a video with each state drawn on its frame."""

    def __init__(self, states: TraceWriter, film: SilentVideo) -> None:
        self._states, self._film, self._token_px = states, film, 0.0

    def note(self, line: Line, frame: SteadyFrame) -> None:
        self._states.write(line)
        if isinstance(line, Layout):
            self._token_px = line.token_px
        elif isinstance(line, FrameState) and self._film.wants_frame(line.at_s):
            picture = frame.view(self._film.size_px)
            scale = self._film.size_px[0] / frame.size_px[0]
            self._film.show(draw_state(picture, line, self._token_px, scale), line.at_s)


@contextmanager
def tracing(out: Path, size_px: tuple[int, int]) -> Iterator[VideoTracer]:
    with (
        replacing(out / TRACE) as states_path,
        closing(TraceWriter(states_path)) as states,
        silent_video(out / TRACE_VIDEO, size_px) as film,
    ):
        yield VideoTracer(states, film)
