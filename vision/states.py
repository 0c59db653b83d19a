"""What was perceived in one frame, as plain data. Perception writes it, and interpretation reads it.

Places are in table coordinates (see vision/steady.py), and times in seconds from the first frame.
"""

from typing import Literal

from msgspec import Struct

from vision.kinds import Point, Side

TokenStatus = Literal["visible", "covered", "not_found"]
Cover = Literal["hand", "body", "piece"]

# Among MediaPipe's landmarks.
WRIST, THUMB_JOINT, MIDDLE_KNUCKLE, MIDDLE_TIP, LITTLE_KNUCKLE = 0, 3, 9, 12, 17
PRESSING_TIPS = [8, 12, 16]  # index, middle, ring
PADS_BEHIND_TIP = 0.06  # hand lengths
USUAL_HAND = 4.0  # token widths


class State(Struct, frozen=True, omit_defaults=True):
    pass


class HandState(State, frozen=True):
    id: int
    tip: Point  # its foremost point
    axis: Point  # from the wrist to where the outstretched fingers would end
    arm: Point  # unit vector from the wrist toward the shoulder
    arm_px: float = 0.0  # how much of the arm is in view; the more, the surer its direction
    confirmed: bool = True  # MediaPipe has seen it too
    skin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # blue, green and red, in the light of the first view
    shown: float = 1.0  # the share of it that is in view; 0 while it is only remembered
    speed: float | None = None  # of its fingers, in hand lengths a second; None where optical flow failed
    resting: bool = False  # it keeps its place, on the table or in the air
    landmarks: tuple[Point, ...] = ()  # MediaPipe's 21, read as it came to rest by a token


class Rivalry(State, frozen=True):
    """How one contact stands to another on the same token."""

    contact: int  # the other's id
    odds: float  # log odds that this one was first, by the picture alone
    under: float  # the chance that this one's fingers lie under the other's


class Contact(State, frozen=True):
    """Fingers on a token. It is reported in each frame until it is over, ever more exactly."""

    id: int
    track: int  # the id of the hand that it was noticed by; below 0 for fingers that have no track
    token: str
    pointing: Point  # unit vector from the wrist to the fingers
    place: Point  # of the fingertips
    chance: float  # that they are on this token, and not above it or on another
    landed_s: float
    sigma_s: float
    seen: float  # the share of the hand that showed as it landed; 0 if it was down when first watched
    until_s: float  # the last frame in which it was down
    is_over: bool = False
    rivals: tuple[Rivalry, ...] = ()

    @property
    def is_tracked(self) -> bool:
        return self.track >= 0


class TokenState(State, frozen=True):
    status: TokenStatus
    place: Point  # where it is, or was last seen
    covered: float = 0.0  # the share of it that is hidden
    cover: Cover | None = None


class CardState(State, frozen=True):
    """A card that was seen to arrive. A card that was moved arrives again, under a new id."""

    id: int
    place: Point
    since_s: float
    side: Side | None  # None if it could not be read
    objects: tuple[str, ...]  # none, if it could not be read
    whole: bool = True  # every part of it has been in view at some time, and read
    final: bool = True  # it will not be read again
    has_unknown: bool = False  # it shows a picture that matches no token


class ViewState(State, frozen=True):
    table_found: bool = True
    camera_shift_px: float = 0.0  # how far the picture has moved since the table was learnt
    missing_s: float = 0.0  # frames were lost or frozen for so long, just before this one


class FrameState(State, frozen=True, tag="frame"):
    at_s: float
    hands: tuple[HandState, ...] = ()
    tokens: dict[str, TokenState] = {}
    contacts: tuple[Contact, ...] = ()
    strangers: int = 0  # tokens in plain view that are none of the set
    cards: tuple[CardState, ...] = ()  # the latest few; of two that overlap, the later lies on top
    view: ViewState = ViewState()
    slaps_s: tuple[float, ...] = ()  # heard since the last frame, on the sound's own clock


class Layout(State, frozen=True, tag="layout"):
    """The table as a game began."""

    picture: tuple[float, float, float, float]  # left, top, right and bottom, without black bars
    centre: Point  # clock positions are seen from here
    token_px: float
    card_px: float
    tokens: dict[str, Point]  # where each lay at first
    moose: str
    deck: Point | None = None
    deck_side: Side | None = None
    has_turned_cards: bool = False  # so play had begun before
    moose_is_clear: bool = True  # otherwise `moose` is only the token nearest the middle
