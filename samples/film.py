"""A script made into frames, sound and truth: in memory, or as files."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2

from . import truth, webcam
from .camera import SimulatedCamera, framed
from .hiding import hidden_share
from .kinds import Array, Image
from .people import People
from .play import act
from .race import LandedPress
from .room import camouflaged
from .script import Script
from .sound import SOUND_RATE_HZ, sound_track
from .stage import Stage
from .truth import Json

Progress = Callable[[int, int], None]  # frames done, and frames in all

_STILL_END_S = 1.0  # of still table at the end
# The quickest preset turns the deblocking filter off, which no camera does. The number of threads is
# fixed because it changes the encoder's output.
_H264 = {"preset": "ultrafast", "x264-params": "deblock=0,0"}
# Lively films are long, and a fixed quantiser takes half the time to encode. It is also the coarser one.
_TIDY_QUALITY, _LIVELY_QUALITY = {"crf": "21", "threads": "2"}, {"qp": "25", "threads": "1"}
_AAC = {"aac_coder": "fast"}
_BT601 = 6  # the matrix by which OpenCV converts to YUV


class Film:
    def __init__(self, script: Script) -> None:
        self.script, lens = script, framed(script)
        self._stage = Stage(camouflaged(script, lens) if "lamps" in script.habits else script)
        self._games = act(self._stage)
        rounds = [acted for game in self._games for acted in game.rounds]
        self._people = People(self._stage, rounds, lens.height_mm)
        self._camera = SimulatedCamera(self._stage, self._people)
        self.frame_count = round((self._stage.quiet_s + _STILL_END_S) * script.look.fps)
        self.duration_s = self.frame_count / script.look.fps
        self._outages_s = webcam.outages_s(self._stage, [acted.shown_s for acted in rounds])
        self.lost_frames = webcam.lost_frames(self._stage, self.frame_count, self._outages_s)

    def picture(self, at_s: float) -> Image:
        return self._camera.picture(at_s)

    def frames(self) -> Iterator[tuple[float, Image]]:
        """Each with its time. Lost frames are left out."""
        for number in range(self.frame_count):
            if number not in self.lost_frames:
                yield number / self.script.look.fps, self._frame(number)

    def _frame(self, number: int) -> Image:
        look = self.script.look
        return self.picture((number - (look.doubled and number % 2)) / look.fps)

    def sound(self) -> Array | None:
        """Mono samples at `SOUND_RATE_HZ`, or None when there is no track."""
        script = self.script
        return sound_track(
            self._stage.knocks, script.look, self.duration_s, script.seed, "room" in script.habits
        )

    def truth(self) -> Json:
        """The first game's result, with the flags to judge by. Further games are under `rematches`."""
        script, look = self.script, self.script.look
        first, *more = (
            truth.result(script, game, self._camera.lens_at(game.ready_s), self._sight)
            for game in self._games
        )
        clip = {"args": truth.judge_flags(script), "fps": look.fps, "duration": round(self.duration_s, 3)}
        clip |= {
            "habits": sorted(script.habits),
            "audio_offset": look.sound_offset_s,
            "bump_at": look.bump_at_s,
        }
        outages = [[round(at_s, 3) for at_s in outage] for outage in self._outages_s]
        return clip | first | {"outages": outages, "rematches": more}

    def _sight(self, landed: LandedPress) -> Json:
        hidden, by = hidden_share(self._stage, self._people, self._camera.lens_at(landed.at_s), landed)
        in_outage = any(start <= landed.at_s < end for start, end in self._outages_s)
        return {"hidden": round(hidden, 2), "hidden_by": by, "in_outage": in_outage}

    def record(self, game: int = 0) -> str:
        """The game record that a faultless observer would write."""
        lines = truth.record(self.script, self._games[game])
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)

    def write(self, video: Path, progress: Progress | None = None) -> None:
        """NAME.mp4, and beside it NAME.truth.json and NAME.record.jsonl."""
        self.write_video(video, progress)
        video.with_suffix(".record.jsonl").write_text(self.record(), encoding="utf-8")
        video.with_suffix(".truth.json").write_text(json.dumps(self.truth(), indent=1), encoding="utf-8")

    def write_video(self, path: Path, progress: Progress | None = None) -> None:
        look, samples = self.script.look, self.sound()
        quality = _LIVELY_QUALITY if self.script.habits else _TIDY_QUALITY
        with av.open(str(path), "w", format="mp4") as container:
            video = container.add_stream("libx264", rate=look.fps, options=_H264 | quality)
            assert isinstance(video, av.VideoStream)
            video.codec_context.width, video.codec_context.height = look.size_px
            video.codec_context.colorspace, video.codec_context.thread_type = _BT601, "AUTO"
            audio = (
                None
                if samples is None
                else container.add_stream("aac", rate=SOUND_RATE_HZ, layout="mono", options=_AAC)
            )
            for number in range(self.frame_count):
                if number not in self.lost_frames:
                    container.mux(video.encode(_video_frame(self._frame(number), number)))
                if audio and samples is not None:
                    container.mux(audio.encode(_audio_frame(samples, number, look.fps)))
                if progress:
                    progress(number + 1, self.frame_count)
            container.mux([*video.encode(), *(audio.encode() if audio else [])])


def _video_frame(picture: Image, number: int) -> av.VideoFrame:
    planes: Array = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
    frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    frame.pts = number
    return frame


def _audio_frame(samples: Array, number: int, fps: int) -> av.AudioFrame:
    start, stop = (step * SOUND_RATE_HZ // fps for step in (number, number + 1))
    frame = av.AudioFrame.from_ndarray(samples[None, start:stop], format="fltp", layout="mono")
    frame.sample_rate, frame.pts = SOUND_RATE_HZ, start
    return frame
