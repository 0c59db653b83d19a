"""Webcams on each system, with stand-ins for OpenCV's capture and for macOS."""

import os
import subprocess
import sys
import threading
from contextlib import closing
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest

from tests.vision.refusals import refused
from tests.vision.sources.clips import QUARTERS, quarter_colours
from tests.vision.sources.test_cameras import next_frame, until, watching
from tests.vision.sources.webcams import Bench, BusyDirectShow, CheapCamera, Logitech
from vision.sources import devices, macos
from vision.sources.cameras import open_camera
from vision.sources.modes import HD, MODES, Mode

TABLE_CAM = devices.Device(2, "Table Cam")


@pytest.fixture
def plugged(monkeypatch):
    """Names by number; tests change it to unplug."""
    return Bench().install(monkeypatch, CheapCamera, cv2.CAP_V4L2).names


def test_the_list_has_working_cameras_in_their_fastest_measured_mode(plugged):
    (camera,) = devices.list_cameras()
    assert (camera.number, camera.name, camera.size_px) == (2, "Table Cam", (1280, 720))
    assert camera.rate_hz == pytest.approx(25)


def test_a_webcam_is_asked_for_no_more_than_the_computer_can_judge(monkeypatch):
    bench = Bench().install(monkeypatch, CheapCamera, cv2.CAP_V4L2)
    with open_camera("table", modes=lambda: MODES[-1:]) as camera:
        assert camera.asked_for == Mode(HD, 30)
    assert {(each.size, each.settings[cv2.CAP_PROP_FPS]) for each in bench.opened} == {(HD, 30)}


@pytest.mark.parametrize("wanted", ["2", "Table Cam", "table"])
def test_a_device_is_found_by_number_or_name(plugged, wanted):
    assert devices.find_device(wanted).number == 2


@pytest.mark.parametrize(
    ("wanted", "words"),
    [("7", r"no camera '7'.*2 \(Table Cam\)"), ("b", "Several cameras"), ("0", "gives no picture")],
)
def test_a_device_that_cannot_be_used_is_explained(plugged, wanted, words):
    with refused(words):
        open_camera(wanted)


def test_without_any_camera(plugged):
    plugged.clear()
    assert devices.list_cameras() == []
    with refused("No camera was found"):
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


def test_on_windows_a_camera_that_another_program_holds_is_not_taken_for_working(monkeypatch):
    bench = Bench().install(monkeypatch, BusyDirectShow, cv2.CAP_DSHOW)
    assert devices.list_cameras() == []
    assert bench.opened[-1].read()[0]
    with refused("Close other programs"):
        open_camera("table")


def test_on_linux_padded_frames_are_silent_and_torn_ones_are_skipped(monkeypatch, capfd):
    bench = Bench().install(monkeypatch, Logitech, cv2.CAP_V4L2)
    with watching("table") as (_, items):
        frames = [next_frame(items) for _ in range(20)]
    assert len(bench.opened) == len({mode.size_px for mode in MODES}) + 1
    assert max(abs(quarter_colours(frame.bgr()) - QUARTERS).max() for frame in frames) <= 4
    assert capfd.readouterr().err == ""

    camera = bench.opened[-1]
    camera.frames = 1
    camera.set(cv2.CAP_PROP_CONVERT_RGB, 1)
    camera.retrieve()
    assert "Corrupt JPEG data" in capfd.readouterr().err  # the stand-in does have the fault


@pytest.mark.parametrize(
    ("backend", "locked", "automatic"), [(cv2.CAP_V4L2, (0, 1), (1, 3)), (cv2.CAP_DSHOW, (0, 0), (1, 1))]
)
def test_focus_and_exposure_are_locked_for_a_game_and_given_back(monkeypatch, backend, locked, automatic):
    bench = Bench().install(monkeypatch, CheapCamera, backend)

    def lens():
        return tuple(map(bench.opened[-1].get, (cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE)))

    with closing(devices.reopen(TABLE_CAM, Mode((640, 360), 30))) as webcam:
        assert lens() == automatic
        assert len(list(islice(webcam.pictures(), 30))) == 30
        assert lens() == locked
    assert lens() == automatic


class Mac:
    """AVFoundation. The user answers its prompt, and it learns of new cameras, as the main run loop turns."""

    AVMediaTypeVideo = "vide"

    def __init__(self, bench, monkeypatch, status, answer=None):
        self.AVCaptureDevice = self.NSRunLoop = self.NSDate = self
        self.status, self.answer, self.plugged_in = status, answer, {}
        self._bench, self._turns, self._tell = bench, 0, None
        monkeypatch.setattr(macos, "sys", SimpleNamespace(platform="darwin"))
        monkeypatch.setitem(sys.modules, "AVFoundation", self)
        grab = CheapCamera.grab
        monkeypatch.setattr(CheapCamera, "grab", lambda camera: self.status == macos.ALLOWED and grab(camera))

    def authorizationStatusForMediaType_(self, _kind):
        return self.status

    def requestAccessForMediaType_completionHandler_(self, _kind, tell):
        self._tell = tell

    def currentRunLoop(self):
        return self

    def date(self):
        return None

    def runUntilDate_(self, _date):
        if threading.current_thread() is threading.main_thread():
            self._turns += 1
            self._bench.names.update(self.plugged_in)
            if self._tell and self._turns == 3:
                self.status = self.answer
                self._tell(self.status == macos.ALLOWED)


@pytest.fixture
def mac(monkeypatch):
    bench = Bench().install(monkeypatch, CheapCamera, cv2.CAP_AVFOUNDATION)
    return lambda *state: (Mac(bench, monkeypatch, *state), bench.names)


def test_on_macos_the_first_run_waits_for_the_answer_to_the_prompt(mac):
    mac(macos.NOT_ASKED, macos.ALLOWED)
    with watching("table") as (_, items):
        assert next_frame(items).size_px == (1280, 720)


@pytest.mark.parametrize("state", [(macos.NOT_ASKED, 2), (2,)])
@pytest.mark.parametrize("use", [lambda: open_camera("table"), devices.list_cameras])
def test_on_macos_a_refusal_says_where_to_allow_the_camera(mac, state, use):
    mac(*state)
    with refused("Privacy & Security > Camera"):
        use()


def test_on_macos_a_replugged_camera_is_found_again(mac):
    system, listed = mac(macos.ALLOWED)
    with watching("table") as (camera, items):
        next_frame(items)
        del listed[2]
        system.plugged_in = {3: "Table Cam"}
        until(items, "camera_back")
        assert camera.connected


def test_on_macos_the_video_libraries_load_without_warnings_of_duplicate_classes(tmp_path):
    for name, other in (("av", "cv2"), ("cv2", "av")):
        warning = (
            b"objc[71]: Class AVFFrameReceiver is implemented in both a and b. This may cause crashes.\n"
        )
        (tmp_path / f"{name}.py").write_text(
            f"import os, sys\nos.write(2, {warning!r} if {other!r} in sys.modules else b'A complaint\\n')"
        )
    program = "import sys, tempfile; sys.platform = 'darwin'; import referee.seeing, cv2, av"
    folders = os.pathsep.join((str(tmp_path), str(Path(devices.__file__).parents[2])))
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, env=os.environ | {"PYTHONPATH": folders}
    )
    assert (run.returncode, run.stderr) == (0, b"A complaint\n")
