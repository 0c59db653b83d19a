"""The sizes and rates that a camera can be asked for."""

from dataclasses import dataclass

from vision.kinds import Size

FULL_HD, HD = (1920, 1080), (1280, 720)


@dataclass(frozen=True)
class Mode:
    size_px: Size
    rate_hz: int


MODES = (Mode(FULL_HD, 60), Mode(FULL_HD, 30), Mode(HD, 60), Mode(HD, 30))  # the best first
