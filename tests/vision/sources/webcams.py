"""No test machine has a webcam. These stand in for OpenCV's capture, and behave as its sources do."""

import time
from dataclasses import dataclass, field
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np

from tests.vision.sources.clips import quarters
from vision.sources import devices

MJPG = cv2.VideoWriter.fourcc(*"MJPG")


@dataclass
class Bench:
    """Where the cameras are plugged in. Only they move its clock, so a busy computer changes no rate."""

    names: dict[int, str] = field(default_factory=lambda: {0: "Built-in", 2: "Table Cam"})
    now_s: float = 0.0
    opened: list["CheapCamera"] = field(default_factory=list)

    def install(self, monkeypatch, kind, backend):
        def listed(_backend):
            return [SimpleNamespace(index=number, name=name, path="") for number, name in self.names.items()]

        monkeypatch.setattr(devices, "time", SimpleNamespace(perf_counter=lambda: self.now_s))
        monkeypatch.setattr(devices, "BACKEND", backend)
        monkeypatch.setattr(devices, "enumerate_cameras", listed)
        monkeypatch.setattr(cv2, "VideoCapture", lambda number, _backend: kind(self, number))
        return self


class CheapCamera:
    """Claims 60 a second. Gives 25 at 720p with MJPG, and 5 otherwise. Only the Table Cam works."""

    def __init__(self, bench, number):
        self.bench, self.number, self.frames = bench, number, 0
        self.settings = {cv2.CAP_PROP_POS_MSEC: 0, cv2.CAP_PROP_CONVERT_RGB: 1}
        bench.opened.append(self)

    @property
    def size(self):
        return self.settings[cv2.CAP_PROP_FRAME_WIDTH], self.settings[cv2.CAP_PROP_FRAME_HEIGHT]

    def set(self, setting, value):
        self.settings[setting] = value
        return True

    def get(self, setting):
        return 60 if setting == cv2.CAP_PROP_FPS else self.settings[setting]

    def grab(self):
        is_quick = self.settings.get(cv2.CAP_PROP_FOURCC) == MJPG and self.size[1] == 720
        self.bench.now_s += 1 / 25 if is_quick else 1 / 5
        self.frames += 1
        time.sleep(0.005)
        return self.bench.names.get(self.number) == "Table Cam"

    def retrieve(self):
        return True, _picture(self.size)

    def read(self):
        """As in OpenCV, it asks only whether there is a picture, and not whether `retrieve` filled it."""
        image = self.retrieve()[1] if self.grab() else None
        return image is not None, image

    def release(self):
        pass


class BusyDirectShow(CheapCamera):
    """Another program holds it: it is there, and each wait for its pixels times out after a second."""

    def retrieve(self):
        self.bench.now_s += 1
        return False, np.zeros((*self.size[::-1], 3), np.uint8)


class Logitech(CheapCamera):
    """On Linux. Its JPEGs are padded, and every seventh is torn."""

    def retrieve(self):
        jpeg = _padded_jpeg(self.size)
        data = np.frombuffer(jpeg[: len(jpeg) // 2] if self.frames % 7 == 0 else jpeg, np.uint8)
        if not self.settings[cv2.CAP_PROP_CONVERT_RGB]:
            return True, data.reshape(1, -1)
        image = cv2.imdecode(data, cv2.IMREAD_COLOR)
        return image is not None, image


@cache
def _picture(size):
    return quarters(size)


@cache
def _padded_jpeg(size):
    sampling = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422]
    jpeg = cv2.imencode(".jpg", quarters(size), sampling)[1].tobytes()
    empty_app_segment = b"\xff\xe4\x00\x04\x00\x00"
    return jpeg[:2] + empty_app_segment + jpeg[2:-2] + bytes(40) + jpeg[-2:]
