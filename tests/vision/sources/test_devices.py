"""No test machine has a webcam, so OpenCV's capture is replaced by one that behaves like a cheap camera."""

import time
from types import SimpleNamespace

import cv2
import pytest

from tests.vision.sources.clips import QUARTERS, quarter_colours, quarters
from tests.vision.sources.test_cameras import next_frame, until, watching
from vision.kinds import UnusableInput
from vision.sources import devices
from vision.sources.cameras import open_camera


@pytest.fixture
def plugged(monkeypatch):
    """Names by number; tests change it to unplug."""
    names = {0: "Built-in", 2: "Table Cam"}

    class CheapCamera:
        """Claims 60 a second. Gives 25 at 720p with MJPG, and 5 otherwise."""

        def __init__(self, number, backend):
            self.number, self.settings = number, {cv2.CAP_PROP_POS_MSEC: 0}
            self.set = self.settings.__setitem__
            self.release = self.settings.clear

        def get(self, setting):
            return 60 if setting == cv2.CAP_PROP_FPS else self.settings[setting]

        def read(self):
            size = self.settings[cv2.CAP_PROP_FRAME_WIDTH], self.settings[cv2.CAP_PROP_FRAME_HEIGHT]
            compressed = self.settings.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG")
            clock.now_s += 1 / 25 if compressed and size[1] == 720 else 1 / 5
            time.sleep(0.01)
            return names.get(self.number) == "Table Cam", images[size[1]]

    def listed(backend):
        return [SimpleNamespace(index=number, name=name, path="") for number, name in names.items()]

    images = {720: quarters((1280, 720)), 1080: quarters((1920, 1080))}
    # Rates are measured on a clock that only the camera moves, so that a busy computer changes none.
    clock = SimpleNamespace(now_s=0.0, monotonic=lambda: clock.now_s)
    monkeypatch.setattr(devices, "time", clock)
    monkeypatch.setattr(cv2, "VideoCapture", CheapCamera)
    monkeypatch.setattr(devices, "enumerate_cameras", listed)
    return names


def test_the_list_has_working_cameras_in_their_fastest_measured_mode(plugged):
    (camera,) = devices.list_cameras()
    assert (camera.number, camera.name, camera.size_px) == (2, "Table Cam", (1280, 720))
    assert camera.rate_hz == pytest.approx(25)


@pytest.mark.parametrize("wanted", ["2", "Table Cam", "table"])
def test_a_device_is_found_by_number_or_name(plugged, wanted):
    assert devices.find_device(wanted).number == 2


@pytest.mark.parametrize(
    ("wanted", "words"),
    [("7", r"no camera '7'.*2 \(Table Cam\)"), ("b", "Several cameras"), ("0", "gives no picture")],
)
def test_a_device_that_cannot_be_used_is_explained(plugged, wanted, words):
    with pytest.raises(UnusableInput, match=words):
        open_camera(wanted)


def test_without_any_camera(plugged):
    plugged.clear()
    assert devices.list_cameras() == []
    with pytest.raises(UnusableInput, match="No camera was found"):
        open_camera("0")


def test_an_unplugged_camera_is_found_again_under_another_number(plugged):
    with watching("table") as (_, items):
        before = next_frame(items)
        del plugged[2]
        until(items, "camera_lost")
        plugged[3] = "Table Cam"
        until(items, "camera_back")
        after = next_frame(items)
    assert after.at_s > before.at_s
    assert abs(quarter_colours(after.bgr()) - QUARTERS).max() <= 4
