"""Takes a source's own packets for the clips, where every browser can play them."""

from referee.video.joined import plain_planes
from referee.video.packets import Coding, Packet
from vision.frames import Frame
from vision.sources.decoded import DecodedFrame

LONGEST_SIDE_PX = 1920
MOST_BYTES_A_SECOND = 2_500_000  # 150 MB a minute, a little more than a phone's 1080p at 30 frames a second
BURST_S = 5.0  # so many seconds' worth may come at once
LONGEST_RUN_S = 12.0  # from one key frame to the next, since a clip can start only at one
MOST_REORDERED = 16  # H.264's limit
START_CODE = b"\0\0\1"
IDR, SEQUENCE_PARAMETERS, PICTURE_PARAMETERS = 5, 7, 8  # H.264's numbers for kinds of unit
PLAYABLE_PROFILES = {66, 77, 100}  # Baseline, Main and High


class PacketCopier:
    """A source that proves too heavy, or has too few key frames, is not copied again."""

    def __init__(self) -> None:
        self._coding: Coding | None = None  # none while it waits for a key frame
        self._early: dict[int, Packet] = {}  # by number: shown before a packet that they need
        self._next_number = 0
        self._key_s = self._last_s = 0.0
        self._allowed_bytes = float(MOST_BYTES_A_SECOND)
        self._has_given_up = False

    def copy(self, frame: Frame) -> list[Packet] | None:
        """The packets that this frame completes, in the order of decoding. None if it must be encoded."""
        decoded = plain_planes(frame)
        if self._has_given_up or decoded is None or (coded := decoded.coded) is None:
            self._coding = None
            return None
        if coded.is_key and (coding := _coding_from(coded.data, decoded)):
            self._coding, self._early, self._next_number, self._key_s = coding, {}, coded.number, frame.at_s
        if self._coding is None or not 0 <= coded.number - self._next_number <= MOST_REORDERED:
            self._coding = None
            return None
        if not self._affords(len(coded.data), frame.at_s):
            self._has_given_up = True
            return None
        self._early[coded.number] = Packet(frame.at_s, coded.data, frame.at_s == self._key_s, self._coding)
        ready = []
        while self._next_number in self._early:
            ready.append(self._early.pop(self._next_number))
            self._next_number += 1
        return ready

    def _affords(self, size_bytes: int, at_s: float) -> bool:
        earned = (at_s - self._last_s) * MOST_BYTES_A_SECOND
        self._allowed_bytes = min(self._allowed_bytes + earned, BURST_S * MOST_BYTES_A_SECOND) - size_bytes
        self._last_s = at_s
        return self._allowed_bytes >= 0 and at_s < self._key_s + LONGEST_RUN_S


def _coding_from(data: bytes, frame: DecodedFrame) -> Coding | None:
    """None unless a clip can begin with this packet, and a browser would show it as the frame is shown."""
    units = [(unit[0] & 0x1F, unit.rstrip(b"\0")) for unit in data.split(START_CODE)[1:] if unit]
    profiles = {unit[1] for kind, unit in units if kind == SEQUENCE_PARAMETERS and unit[1:]}
    picture, way = frame.picture, frame.orientation
    is_playable = (
        {IDR, SEQUENCE_PARAMETERS, PICTURE_PARAMETERS} <= {kind for kind, _ in units}
        and profiles <= PLAYABLE_PROFILES
        and max(picture.width, picture.height) <= LONGEST_SIDE_PX
        and way.swapped(way.size_px) == way.stored_px
        and way.quarter_turns is not None
        and not picture.interlaced_frame
    )
    parameters = b"".join(unit for kind, unit in units if kind in (SEQUENCE_PARAMETERS, PICTURE_PARAMETERS))
    return Coding(parameters, way) if is_playable else None
