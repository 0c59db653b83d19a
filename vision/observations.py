"""What the pipeline reports. These are sightings: nothing in them has been awarded, fined or scored.

Times are seconds from the first frame, and places are pixels of the upright, full-size picture.
A seat is an index into the seats given to the watcher, followed by those of each `SeatFound`.
"""

from dataclasses import dataclass
from typing import Literal

from vision.kinds import Box, Hand, Point, Side, Size


@dataclass(frozen=True)
class Still:
    """A JPEG of the part `box` of one frame. It may be scaled down."""

    at_s: float
    box: Box
    jpeg: bytes


NO_PICTURE = Still(0.0, (0, 0, 0, 0), b"")  # until the watcher has added the evidence


@dataclass(frozen=True)
class SeatFound:
    """A player whom nobody named. Seats found in the first view come before its `TableSeen`."""

    seat: int
    clock: float


@dataclass(frozen=True)
class TableSeen:
    """The tokens as they lay when a game began. Each one starts a new game.

    It is reported when the game's first card shows, or at the end of a recording without cards.
    """

    at_s: float
    size_px: Size
    token_px: float
    tokens: dict[str, Point]
    token_jpegs: dict[str, bytes]
    moose: str
    moose_is_clear: bool
    picture: Still
    token_side: Side = "colour"
    card_side: Side = "colour"


@dataclass(frozen=True)
class MooseSeen:
    """The play has changed which token is likeliest to be the Moose, or whether that is clear."""

    at_s: float
    token: str
    is_clear: bool


@dataclass(frozen=True)
class TokenFound:
    """A token of this game that was hidden or overlooked as the game began. It lies in the middle."""

    at_s: float
    token: str
    place: Point
    jpeg: bytes


@dataclass(frozen=True)
class CardSeen:
    """A newly turned card. It opens a round, which a `RoundSeen` closes."""

    at_s: float
    objects: tuple[str, ...]
    by: int | None
    peeked: bool
    early_hands: tuple[tuple[int, Hand], ...]  # out over the tokens as it showed, but for the turner's
    picture: Still = NO_PICTURE


@dataclass(frozen=True)
class PressSeen:
    """Fingers landed on a token within `at_s ± margin_s`."""

    at_s: float
    margin_s: float
    seat: int
    hand: Hand
    token: str
    three_fingers: bool
    place: Point
    lifted_at_s: float | None = None
    heard: bool = False  # a slap in the sound track sharpened the time
    features: tuple[float, ...] = ()  # what the press classifier saw; empty without landmarks
    in_plain_view: bool = True  # most of the hand showed as it landed


@dataclass(frozen=True)
class OrderSeen:
    """Which of two seats was first on a token. `at_s` is the moment that shows it best."""

    at_s: float
    token: str
    first: int
    second: int
    chance: float
    underneath: bool  # the first's fingers lie under the second's, and the times alone would not tell


@dataclass(frozen=True)
class FinishSeen:
    """The evidence on a token that several players pressed."""

    token: str
    frames: tuple[Still, ...]
    sound_from_s: float = 0.0  # on the picture's clock
    sound_step_s: float = 0.0
    sound_peaks: tuple[float, ...] = ()  # 0 to 1 for each step; empty without sound


@dataclass(frozen=True)
class RoundSeen:
    """The presses of the open round, once all have chosen."""

    closed_at_s: float
    presses: tuple[PressSeen, ...]
    finishes: tuple[FinishSeen, ...] = ()
    picture: Still = NO_PICTURE
    again: bool = False  # these came late, after the round had been reported
    orders: tuple[OrderSeen, ...] = ()


@dataclass(frozen=True)
class TokenMoved:
    """A token lies somewhere new: in front of the player at `seat`, or in the middle if that is None."""

    at_s: float
    token: str
    seat: int | None
    place: Point


@dataclass(frozen=True)
class Notice:
    """Something that people should know, such as a bumped camera or a card that could not be read."""

    at_s: float
    kind: str
    text: str


DoubtKind = Literal["hidden", "frames_missing", "card_unread", "unseen_press", "unknown_hand"]


@dataclass(frozen=True)
class DoubtSeen:
    """What decided a token in the last round could not be seen. No token means the whole round."""

    at_s: float
    kind: DoubtKind
    token: str | None = None
    frames: tuple[Still, ...] = ()  # of that moment
    is_late: bool = False  # it is about the round before the last


@dataclass(frozen=True)
class HoldingsSeen:
    """Tokens lie in front of players, and nobody was seen to win them: play began, or went on, unwatched."""

    at_s: float
    holders: dict[str, int | None]  # the seat of each token that it is about, or None for the middle


Phase = Literal["looking", "ready", "racing", "collecting"]
Observation = (
    SeatFound
    | TableSeen
    | MooseSeen
    | TokenFound
    | CardSeen
    | RoundSeen
    | TokenMoved
    | Notice
    | DoubtSeen
    | HoldingsSeen
)
