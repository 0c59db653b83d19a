"""A game's folder with clips, from scripted sightings and frames whose shade tells their time."""

from contextlib import closing

import av
import numpy as np

from referee.record.clips import Clips
from referee.seeing.game_recorder import GameRecorder
from referee.video.clips import ClipRecorder
from tests.referee.seeing.sightings import OPTIONS, two_rounds
from tests.vision.sources.clips import encoded_click
from vision.frames import ArrayFrame, Sound
from vision.sources.sound import RATE_HZ
from vision.sources.video import Video

SIZE_PX = 640, 360
SLAP_AT_S = 6.0
REPORTED_AFTER_S = 0.6


def shade(at_s):
    """Neighbouring frames differ by more than encoding can blur."""
    return 40 + round(at_s * 30) % 16 * 10


def recording(path, codec="libx264", size_px=(320, 240), turn=0, mirrored=False, from_s=0, **options):
    """Each frame's shade tells its time. x264 shows frames in another order than it decodes them."""
    options = {"g": "45", "sc_threshold": "0", "b_strategy": "0", "preset": "superfast"} | options
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, 30, options=options if codec == "libx264" else {})
        stream.width, stream.height = size_px
        stream.set_display_rotation(turn, hflip=mirrored)
        sound = file.add_stream("aac", rate=48_000, layout="stereo")
        for number in range(9 * 30):
            image = np.full((*size_px[::-1], 3), shade(from_s + number / 30), np.uint8)
            image[:16, :16] = 255
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        file.mux([*stream.encode(), *encoded_click(sound, 6.0, 9)])
    return path


def film(out, sightings=None, length_s=9.0, picture=None, options=OPTIONS, offset_s=0.0):
    """Returns the record's path, and what was warned of."""
    warnings = []

    def items():
        for at_s in np.arange(round(length_s * 30)) / 30:
            noise = np.sin(np.arange(RATE_HZ // 30) / 3) * (0 <= at_s - SLAP_AT_S + 0.01 < 0.1)
            yield Sound(at_s, RATE_HZ, noise.astype(np.float32))
            image = picture(at_s) if picture else np.full((*SIZE_PX[::-1], 3), shade(at_s), np.uint8)
            yield ArrayFrame(at_s, image)

    return film_from(items(), out, sightings, options, offset_s, warnings.append).record_path, warnings


def film_from(items, out, sightings=None, options=OPTIONS, offset_s=0.0, warn=print, recent=None):
    recorder, waiting = GameRecorder(out, options), list(sightings or two_rounds())
    recorder.offset_s = offset_s
    with closing(ClipRecorder(warn, recent)) as clips:
        for item in items:
            clips.add(item)
            while waiting and _time_s(waiting[0]) + REPORTED_AFTER_S <= item.at_s:
                recorder.note([waiting.pop(0)])
            if recorder.writer:
                clips.follow(recorder.writer.path, recorder.writer.record, offset_s)
        recorder.note(waiting)
        clips.follow(recorder.writer.path, recorder.writer.record, offset_s)
    return Clips(recorder.writer.path, recorder.writer.record.game.id)


def _time_s(seen):
    return getattr(seen, "closed_at_s", None) or seen.at_s


def frames_and_sounds(path):
    with Video(path) as video:
        items = list(video)
    return [i for i in items if not isinstance(i, Sound)], [i for i in items if isinstance(i, Sound)]


def loud_at_s(sounds, level=0.3):
    return next(
        s.at_s + np.argmax(abs(s.samples) > level) / s.rate_hz for s in sounds if abs(s.samples).max() > level
    )
