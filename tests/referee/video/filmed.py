"""A game's folder with clips, from scripted sightings and frames whose shade tells their time."""

from contextlib import closing

import numpy as np

from referee.seeing.game_recorder import GameRecorder
from referee.video.clips import ClipRecorder
from tests.referee.seeing.sightings import OPTIONS, two_rounds
from vision.frames import ArrayFrame, Sound
from vision.sources.sound import RATE_HZ
from vision.sources.video import Video

SIZE_PX = 640, 360
SLAP_AT_S = 6.0
REPORTED_AFTER_S = 0.6


def shade(at_s):
    """Neighbouring frames differ by more than encoding can blur."""
    return 40 + round(at_s * 30) % 16 * 10


def film(out, sightings=None, length_s=9.0, picture=None, options=OPTIONS, offset_s=0.0):
    """Returns the record's path, and what was warned of."""
    recorder, waiting, warnings = GameRecorder(out, options), list(sightings or two_rounds()), []
    recorder.offset_s = offset_s
    with closing(ClipRecorder(warnings.append)) as clips:
        for at_s in np.arange(round(length_s * 30)) / 30:
            noise = np.sin(np.arange(RATE_HZ // 30) / 3) * (0 <= at_s - SLAP_AT_S + 0.01 < 0.1)
            clips.add(Sound(at_s, RATE_HZ, noise.astype(np.float32)))
            image = picture(at_s) if picture else np.full((*SIZE_PX[::-1], 3), shade(at_s), np.uint8)
            clips.add(ArrayFrame(at_s, image))
            while waiting and _time_s(waiting[0]) + REPORTED_AFTER_S <= at_s:
                recorder.note([waiting.pop(0)])
            if recorder.writer:
                clips.follow(recorder.writer.path, recorder.writer.record, offset_s)
        recorder.note(waiting)
        clips.follow(recorder.writer.path, recorder.writer.record, offset_s)
    return recorder.writer.path, warnings


def _time_s(seen):
    return getattr(seen, "closed_at_s", None) or seen.at_s


def frames_and_sounds(path):
    with Video(path) as video:
        items = list(video)
    return [i for i in items if not isinstance(i, Sound)], [i for i in items if isinstance(i, Sound)]


def loud_at_s(sounds):
    return next(
        s.at_s + np.argmax(abs(s.samples) > 0.3) / s.rate_hz for s in sounds if abs(s.samples).max() > 0.3
    )
