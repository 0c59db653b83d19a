"""From what the user typed to an open camera."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from vision.sources import devices
from vision.sources.camera import Camera
from vision.sources.capture import Capture
from vision.sources.modes import MODES, Mode
from vision.sources.phone import PHONE, PhoneCamera
from vision.sources.played import PlayedFile
from vision.sources.stream import open_stream, safe_name

# As phone apps show it: host:port/video, or a bare IP address.
BARE_ADDRESS = re.compile(r"(\S+@)?([\w.-]*[\w]:\d{2,5}|\d{1,3}(\.\d{1,3}){3})(/.*)?")
FILE_NAME = re.compile(r".*\.[a-z]\w{1,3}|.*\.3gp|(?!/dev/)[.~]*[/\\].*", re.IGNORECASE)


def open_camera(
    source: str, start_s: float = 0.0, modes: Callable[[], Sequence[Mode]] = lambda: MODES
) -> Camera:
    """A device's number, path or name, a stream's URL, a video file, or `phone`.

    Its clock starts at `start_s`. A phone or a device is asked for one of the `modes`, the best first.
    """
    source = source.strip()
    if source.lower() == PHONE:
        return PhoneCamera(modes()[0])
    if "://" in source:
        return _stream(source, start_s)
    # Unlike Path's, this test takes a name that is too long or malformed as no file.
    if os.path.isfile(source) and not source.isdecimal():  # noqa: PTH113
        return PlayedFile(Path(source), start_s)
    if BARE_ADDRESS.fullmatch(source):
        return _stream(f"http://{source}", start_s)
    if FILE_NAME.fullmatch(source) or (os.path.isdir(source) and not source.isdecimal()):  # noqa: PTH112
        return PlayedFile(Path(source), start_s)  # which says what is wrong with it
    device = devices.find_device(source)
    mode = devices.best_mode(device, modes()).asked_for
    camera = Capture(device.name, partial(devices.reopen, device, mode), start_s)
    camera.asked_for = mode
    return camera


def _stream(url: str, start_s: float) -> Camera:
    return Capture(safe_name(url), partial(open_stream, url), start_s)
