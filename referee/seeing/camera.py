"""Cameras as the live referee uses them."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from referee.errors import BadInput
from referee.video.errors import as_bad_input
from referee.video.frame_encoder import fitted
from vision.capacity import affordable_modes
from vision.frames import Frame, Sound
from vision.observations import Notice
from vision.sources import devices
from vision.sources.camera import Camera, Item, close_call_ms
from vision.sources.cameras import open_camera
from vision.sources.phone import ChunkRefused, PhoneCamera
from vision.sources.video import Video

__all__ = ["CameraFeed", "ChunkRefused", "Footage", "Notice", "PhoneCamera", "Sound", "measured_cameras"]

Footage = Frame | Sound

LAG_SHOWN_S = 10.0  # long enough for somebody to look up and read it
PREVIEW_SIDE_PX = 1280
PREVIEW_QUALITY = 75
PREVIEW_AGE_S = 0.15  # however many people look, the picture is encoded no more often than this


class CameraFeed:
    """An open camera with its preview and health. Capture starts when `items` is called."""

    def __init__(self, source: str | None) -> None:
        self._source = source = _first_device() if source is None else source
        with as_bad_input():
            self.camera: Camera = open_camera(source, modes=affordable_modes)
        self.catching_up = False
        self.waited_s = 0.0  # the frame that was given last
        self._from_s = 0.0
        self._closed = False
        self._preview: tuple[float, bytes] | None = None
        self._lagged_at = -LAG_SHOWN_S
        self._dropped = 0
        self.rate_hz = self.close_call_ms = 0  # updated only on a notice, so jitter redraws no page

    @property
    def lagging(self) -> bool:
        return time.monotonic() - self._lagged_at < LAG_SHOWN_S

    @property
    def asked_for(self) -> tuple[int, int, int] | None:
        """The width, height and rate."""
        return (*mode.size_px, mode.rate_hz) if (mode := self.camera.asked_for) else None

    def facts(self) -> dict[str, object]:
        camera = self.camera
        now_s = round(time.perf_counter() - camera.due(0), 4)
        state = {"connected": camera.connected, "dropped_frames": camera.dropped, "now_s": now_s}
        return {"name": camera.name, "fps": round(camera.rate_hz, 1), **state}

    def hurry_to(self, at_s: float) -> None:
        """Give a file's start at full speed, and play it at its true speed only from `at_s` on."""
        self.camera.close()
        with as_bad_input():
            self.camera = open_camera(self._source, at_s)
        self._from_s, self.catching_up = at_s, True

    def items(self) -> Iterator[Item]:
        with as_bad_input():
            heard_s = -math.inf
            for early in self._start_of_file():
                heard_s = early.at_s if isinstance(early, Sound) else heard_s
                yield early
            self.catching_up = False
            for item in () if self._closed else self.camera:
                self._keep_count(item)
                if not (isinstance(item, Sound) and item.at_s <= heard_s):
                    yield item

    def preview(self) -> bytes | None:
        frame = self.camera.latest
        if frame is None:
            return None
        if self._preview is None or time.monotonic() - self._preview[0] > PREVIEW_AGE_S:
            self._preview = time.monotonic(), _small_jpeg(frame)
        return self._preview[1]

    def close(self) -> None:
        self._closed = True
        self.camera.close()

    def _keep_count(self, item: Item) -> None:
        if not isinstance(item, Sound | Notice):
            self.waited_s = self.camera.waited_s(item)
        if self.camera.dropped > self._dropped:
            self._dropped, self._lagged_at = self.camera.dropped, time.monotonic()
        if isinstance(item, Notice) and item.kind == "camera_rate" and (rate_hz := self.camera.rate_hz):
            self.rate_hz, self.close_call_ms = round(rate_hz), close_call_ms(rate_hz)

    def _start_of_file(self) -> Iterator[Frame | Sound]:
        if not self.catching_up:
            return
        with Video(Path(self._source.strip())) as video:
            for item in video:
                if self._closed or (not isinstance(item, Sound) and item.at_s >= self._from_s):
                    return
                yield item


def measured_cameras() -> list[dict[str, str | int]]:
    found = devices.list_cameras()
    if not found:
        raise BadInput("camera_none")
    return [
        {
            "number": each.number,
            "name": each.name,
            "width": each.size_px[0],
            "height": each.size_px[1],
            "fps": round(each.rate_hz),
            "close_call_ms": close_call_ms(each.rate_hz),
        }
        for each in found
    ]


def _first_device() -> str:
    """The number of the first camera, which need not be 0."""
    return str(next((device.number for device in devices.devices()), 0))


def _small_jpeg(frame: Frame) -> bytes:
    image = frame.bgr(fitted(frame.size_px, PREVIEW_SIDE_PX))
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, PREVIEW_QUALITY])[1].tobytes()
