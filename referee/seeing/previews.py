"""Prints a line of JSON for each camera, and then one with its picture. The home page runs this."""

import base64
import json
from contextlib import closing, suppress
from itertools import islice

import cv2

from vision.kinds import UnusableInput
from vision.sources import devices
from vision.sources.decoded import DecodedFrame
from vision.sources.modes import MODES

PREVIEW_WIDTH_PX = 480
DARK_FRAMES = 8  # the first pictures are dark, until the exposure has settled


def print_previews() -> None:
    present = devices.devices()
    for device in present:
        _print(device, None)
    for device in present:
        with suppress(UnusableInput), closing(devices.Webcam(device, MODES[-1])) as webcam:
            for _, picture in list(islice(webcam.pictures(), DARK_FRAMES))[-1:]:
                width, height = webcam.orientation.size_px
                image = DecodedFrame(0, picture, webcam.orientation).bgr(
                    (PREVIEW_WIDTH_PX, PREVIEW_WIDTH_PX * height // width)
                )
                _print(device, base64.b64encode(cv2.imencode(".jpg", image)[1].tobytes()).decode())


def _print(device: devices.Device, jpeg: str | None) -> None:
    print(json.dumps({"number": device.number, "name": device.name, "jpeg": jpeg}), flush=True)


if __name__ == "__main__":
    print_previews()
