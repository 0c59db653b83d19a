"""`moose track`: the hands in any overhead video."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from referee.result import Json
from referee.video.encoding import silent_video
from referee.video.errors import as_bad_input
from vision.drawing import draw_arm
from vision.frames import Sound
from vision.sources.video import Video
from vision.tracking import track_hands


def tracked_frames(
    path: Path, drawn: Path | None, progress: Callable[[float, float | None], None]
) -> Iterator[Json]:
    with as_bad_input(), Video(path) as video, ExitStack() as files:
        film = files.enter_context(silent_video(drawn, video.size_px)) if drawn else None
        for frame, hands in track_hands(item for item in video if not isinstance(item, Sound)):
            if film and film.wants_frame(frame.at_s):
                picture, scale = frame.bgr(film.size_px).copy(), film.size_px[0] / video.size_px[0]
                for hand in hands:
                    draw_arm(picture, f"{hand.id} from {hand.clock:g}", [hand.tip, hand.exit], scale=scale)
                film.show(picture, frame.at_s)
            progress(frame.at_s, video.duration_s)
            yield {
                "at": round(frame.at_s, 4),
                "hands": [
                    {"id": hand.id, "x": round(hand.tip[0]), "y": round(hand.tip[1]), "from": hand.clock}
                    for hand in hands
                ],
            }
