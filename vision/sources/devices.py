"""Webcams: finding them, and getting the most frames out of them."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
from av import VideoFrame
from cv2_enumerate_cameras import enumerate_cameras

from vision.kinds import Image, Size, UnusableInput
from vision.sources import macos
from vision.sources.decoded import Orientation, check_size
from vision.sources.lens import LensLock
from vision.sources.modes import MODES, Mode
from vision.sources.opening import SIZE_LIMIT

# DirectShow, because Windows' newer interface is slow to open and does not switch to MJPG.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
WORTH_FEWER_PIXELS = 1.4  # times the rate
SETTLING_FRAMES = 3  # the first ones come late or at once
MEASURING_S = 0.7
NO_PICTURE_S = 3.0  # a slow camera has sent its first by then; one that another program holds never does
MJPG = cv2.VideoWriter.fourcc(*"MJPG")


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    path: str = ""


@dataclass(frozen=True)
class CameraInfo:
    """A device in its best mode."""

    number: int
    name: str
    size_px: Size
    rate_hz: float
    asked_for: Mode = MODES[0]


class Webcam:
    def __init__(self, device: Device, mode: Mode, lock_lens: bool = False) -> None:
        macos.wait_for_permission()
        # OpenCV would print its own complaints beside the one line that the user needs.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._capture = cv2.VideoCapture(device.number, BACKEND)
        self._lens: LensLock | None = None
        self._ask_for(mode)
        # OpenCV's libjpeg prints "Corrupt JPEG data" for the padding in each frame of many Logitech cameras.
        # FFmpeg takes the same frames in silence, and gives planes that need no conversion to BGR and back.
        self._jpeg = av.CodecContext.create("mjpeg", "r")
        self._jpeg.options = SIZE_LIMIT | {"err_detect": "explode"}
        if BACKEND == cv2.CAP_V4L2 and self._capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
            self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        first = next(self.pictures(), None)
        if first is None:
            self.close()
            raise UnusableInput("camera_without_picture", name=device.name)
        self.orientation = Orientation.of(first[1], None)
        self._lens = LensLock(self._capture, BACKEND) if lock_lens else None

    def pictures(self) -> Iterator[tuple[float | None, VideoFrame]]:
        # Not `read`: with DirectShow it is true, with an empty picture, when the wait for one timed out.
        deadline = time.perf_counter() + NO_PICTURE_S
        while time.perf_counter() < deadline and self._capture.grab():
            if (picture := self._retrieve()) is None:
                continue
            if self._lens:
                self._lens.see(picture, time.perf_counter())
            # Only Linux's drivers say when a picture was taken.
            stamp_ms = self._capture.get(cv2.CAP_PROP_POS_MSEC) if BACKEND == cv2.CAP_V4L2 else 0
            yield stamp_ms / 1000 if stamp_ms > 0 else None, picture
            deadline = time.perf_counter() + NO_PICTURE_S

    def close(self) -> None:
        if self._lens:
            self._lens.release()
        self._capture.release()

    def _retrieve(self) -> VideoFrame | None:
        """None for a frame that was torn on its way, or did not come in time."""
        with suppress(cv2.error, av.FFmpegError):
            came, image = self._capture.retrieve()
            if came and image.ndim == 3:
                return _packed(image)
            for picture in self._jpeg.decode(av.Packet(image.tobytes())) if came else ():
                return picture.reformat(format="yuvj420p")
        return None

    def _ask_for(self, mode: Mode) -> None:
        # Uncompressed pictures fill USB 2 at 5 to 10 a second. Linux wants the format first, Windows last.
        mjpg = cv2.CAP_PROP_FOURCC, MJPG
        size = (cv2.CAP_PROP_FRAME_WIDTH, mode.size_px[0]), (cv2.CAP_PROP_FRAME_HEIGHT, mode.size_px[1])
        rate = cv2.CAP_PROP_FPS, mode.rate_hz  # drivers answer with the nearest rate that they have
        for setting, value in (mjpg, *size, rate) if BACKEND == cv2.CAP_V4L2 else (*size, rate, mjpg):
            self._capture.set(setting, value)


def _packed(image: Image) -> VideoFrame:
    """Half the memory of BGR, which counts for the frames that wait or are looked back on."""
    height, width = (side - side % 2 for side in image.shape[:2])
    planes: Image = cv2.cvtColor(image[:height, :width], cv2.COLOR_BGR2YUV_I420)
    return VideoFrame.from_ndarray(planes, "yuv420p")


def devices() -> list[Device]:
    found = (Device(each.index, each.name, each.path or "") for each in enumerate_cameras(BACKEND))
    return sorted(found, key=lambda device: device.number)


def find_device(wanted: str) -> Device:
    """By number, by path, or by any part of its name."""
    present = devices()
    if not present:
        raise UnusableInput("camera_none")
    if wanted.isdecimal():
        found = [each for each in present if str(each.number) == wanted]
    else:
        exact = [each for each in present if wanted == each.name or str(Path(wanted).resolve()) == each.path]
        found = exact or [each for each in present if wanted.casefold() in each.name.casefold()]
    if len(found) != 1:
        choices = ", ".join(f"{each.number} ({each.name})" for each in found or present)
        raise UnusableInput("camera_ambiguous" if found else "camera_unknown", wanted=wanted, choices=choices)
    return found[0]


def reopen(device: Device, mode: Mode) -> Webcam:
    """A camera that was plugged in again may have another number, and its old one may be another camera's."""
    same = [each for each in devices() if each.name == device.name]
    if not same:
        raise UnusableInput("camera_none")
    return Webcam(device if device in same else same[0], mode, lock_lens=True)


def best_mode(device: Device, modes: Sequence[Mode] = MODES) -> CameraInfo:
    """Measured, since webcams report rates that they do not give. Each size is tried at its first rate."""
    sizes_px = dict.fromkeys(mode.size_px for mode in modes)
    wanted, found = [next(mode for mode in modes if mode.size_px == each) for each in sizes_px], []
    for mode in wanted:
        try:
            found.append(_measured(device, mode))
        except UnusableInput:
            if not found and mode == wanted[-1]:
                raise
    return found[-1] if found[-1].rate_hz > WORTH_FEWER_PIXELS * found[0].rate_hz else found[0]


def list_cameras() -> list[CameraInfo]:
    """The devices that give pictures."""
    if devices():
        macos.wait_for_permission()  # so that a refusal is not taken for "no camera"
    cameras = []
    for device in devices():
        with suppress(UnusableInput):
            cameras.append(best_mode(device))
    return cameras


def _measured(device: Device, mode: Mode) -> CameraInfo:
    with closing(Webcam(device, mode)) as webcam:
        check_size(webcam.orientation.size_px, device.name)
        return CameraInfo(device.number, device.name, webcam.orientation.size_px, _rate_hz(webcam), mode)


def _rate_hz(webcam: Webcam) -> float:
    began = time.perf_counter()
    for count, _ in enumerate(webcam.pictures(), start=1 - SETTLING_FRAMES):
        if count <= 0:
            began = time.perf_counter()
        elif (taken_s := time.perf_counter() - began) >= MEASURING_S:
            return count / taken_s
    raise UnusableInput("camera_stopped")
