"""What happens in a simulated recording, as plain data."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from . import pictures
from .art import Artwork, DrawnArt
from .cards import MOST_OBJECTS
from .kinds import MOOSE, Hand, Side, Size, Surface, TokenShape
from .pace import DRILLED, Pace
from .skeleton import Build

Form = Literal["three_fingers", "one_finger", "flat_palm", "fist"]
Landing = Literal["direct", "hover", "skid", "soft"]
Track = Literal["none", "silent", "slaps", "chatter"]
Habit = Literal[
    "heads",  # heads and shoulders lean in
    "wide",  # the table's edge, the floor and the seated players are in view
    "search",  # objects take seconds to find, hands wander, and some presses are soft or wrong
    "slide",  # pressed tokens skid, and shove others
    "grab",  # a lone presser takes the token home at once
    "cards",  # cards land anywhere near the deck, which shifts
    "fidget",  # hands are busy between rounds, won tokens overlap, and cards come early
    "webcam",  # automatic exposure, colour and focus, a slow shutter, lost frames and shake
    "room",  # talk, music and knocks, and presses that make no sound
    "lamps",  # hard double shadows, a glare, and sleeves the colour of the table
    "setup",  # the tokens are spread from a heap
]
HABITS: tuple[Habit, ...] = get_args(Habit)
# How often a press lands where the camera cannot see it. With "frequent", runs of frames go missing too.
Hiding = Literal["avoided", "natural", "frequent"]


@dataclass(frozen=True)
class ScriptedPlayer:
    name: str
    clock: float
    build: Build = field(default_factory=Build)


@dataclass(frozen=True)
class ScriptedPress:
    player: str
    token: str
    after_s: float  # from the card's showing to the fingers' touching
    hand: Hand | None = None  # None: a free hand, the nearer one if both are
    form: Form = "three_fingers"
    landing: Landing = "direct"
    feint: str | None = None  # a token that the hand first pauses over
    lifts: bool = False  # leaves before the round closes
    against: bool = False  # stops at the first hand's fingertips, if it faces them, and not on top


@dataclass(frozen=True)
class ScriptedRound:
    card: tuple[str, ...]
    presses: tuple[ScriptedPress, ...] = ()
    by: str | None = None  # who turns the card; None: whoever should
    peeked: bool = False
    false_starts: tuple[tuple[str, Hand], ...] = ()
    returns: tuple[str, ...] = ()  # tokens that their owners pay with first; otherwise the oldest
    unpaid: tuple[str, ...] = ()  # players who do not pay
    wrong_takes: tuple[tuple[str, str], ...] = ()  # a player, and the token that they take without right
    moves_moose: str | None = None


@dataclass(frozen=True)
class Rules:
    tokens: Side = "colour"
    cards: Side = "colour"
    moose_rule: bool = True
    any_fingers: bool = False
    strict: bool = False


@dataclass(frozen=True)
class Look:
    """The room and the camera. None of it changes the play."""

    size_px: Size = (1280, 720)
    fps: int = 30
    doubled: bool = False  # every second frame repeats the one before
    exposure_s: float = 1 / 125
    noise: float = 1.5  # standard deviation, in grey levels
    light: float = 1.0  # below one it is dim, and warm as lamplight is
    camera_mm: float = 950.0  # above the table; the lower it is, the more a raised hand grows
    tilt_deg: float = 0.0
    bump_at_s: float | None = None
    mirrored: bool = False
    sway_deg: float = 0.12  # living arms are never quite still
    surface: Surface = "cloth"
    shape: TokenShape = "round"
    clutter: int = 0  # mugs and phones
    sound: Track = "slaps"
    sound_offset_s: float = 0.02  # how much later the sound is than the picture
    art: Artwork = field(default_factory=DrawnArt)


@dataclass(frozen=True)
class Script:
    players: tuple[ScriptedPlayer, ...]  # clockwise; the first leads, unless the first round says otherwise
    rounds: tuple[ScriptedRound, ...] = ()
    seed: int = 0
    rules: Rules = Rules()
    look: Look = Look()
    tokens: tuple[str, ...] = field(default_factory=pictures.names)
    laying_out: bool = False  # the recording starts while tokens are still being put down
    rematches: tuple[tuple[ScriptedRound, ...], ...] = ()  # further games, each after the table is tidied
    habits: tuple[Habit, ...] = ()
    pace: Pace = DRILLED
    hiding: Hiding = "natural"

    def __post_init__(self) -> None:
        if len(self.players) < 2 or MOOSE not in self.tokens:
            raise ValueError("A game needs two players and the Moose.")
        if unknown := {*self.habits} - {*HABITS}:
            raise ValueError(f"No such habit: {', '.join(sorted(unknown))}.")
        for played in (played for game in self.games for played in game):
            self._check(played)

    @property
    def games(self) -> tuple[tuple[ScriptedRound, ...], ...]:
        return self.rounds, *self.rematches

    @property
    def seats(self) -> dict[str, float]:
        """Names and clock positions as the picture shows them, clockwise."""
        if self.look.mirrored:
            return {player.name: 12 - player.clock % 12 for player in reversed(self.players)}
        return {player.name: player.clock for player in self.players}

    def _check(self, played: ScriptedRound) -> None:
        presses = played.presses
        strangers = {press.player for press in presses} - self.seats.keys()
        strays = {*played.card, *(press.token for press in presses)} - set(self.tokens)
        if strangers or strays:
            raise ValueError(f"Not at this table: {', '.join(sorted(strangers | strays))}.")
        if len(played.card) > MOST_OBJECTS:
            raise ValueError(f"A card has room for {MOST_OBJECTS} objects.")
        if len({(press.token, press.after_s) for press in presses}) < len(presses):
            raise ValueError("Two presses land on one token at the same instant, so neither is truly first.")


def dimmed(look: Look) -> Look:
    """Lamplight, which a camera answers with a longer exposure and more noise."""
    return replace(look, light=0.45, noise=4, exposure_s=1 / 60)


def mirrored(script: Script) -> Script:
    return replace(script, look=replace(script.look, mirrored=not script.look.mirrored))


def swapped_tones(script: Script) -> Script:
    """Each player gets the next one's skin, and nothing else changes."""
    donors = script.players[1:] + script.players[:1]
    players = (
        replace(player, build=replace(player.build, skin=donor.build.skin))
        for player, donor in zip(script.players, donors, strict=True)
    )
    return replace(script, players=tuple(players))
