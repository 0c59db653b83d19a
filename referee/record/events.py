"""The lines of a game record. docs/record.md describes each."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

RECORD_FORMAT = 1
TOKENS_TO_WIN = 7
CHILD_HEAD_START_S = 0.3
LONGEST_HEAD_START_S = 10

# Limits far above any real game, so that a broken file is refused quickly.
MOST_PLAYERS = 24
MOST_TOKENS = 1000
LONGEST_NAME = 100
# Wide enough for another detector that writes Unix times.
LATEST_S = 1e10

Side = Literal["colour", "dark"]
CloseCalls = Literal["ask", "likeliest", "nobody"]
Hand = Literal["left", "right"]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Time = Annotated[float, Meta(ge=-LATEST_S, le=LATEST_S)]
Margin = Annotated[float, Meta(ge=0, le=LATEST_S)]
Clock = Annotated[float, Meta(ge=0, lt=13)]
Chance = Annotated[float, Meta(ge=0.5, le=1)]
Count = Annotated[int, Meta(ge=1)]
Names = Annotated[tuple[Name, ...], Meta(max_length=MOST_TOKENS)]
Place = tuple[float, float]  # x, y in pixels of the upright picture


class Line(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    """One line. Its tag is its `type` in the file."""


class Game(Line, frozen=True, tag="game"):
    format: int
    players: Annotated[tuple[Name, ...], Meta(max_length=MOST_PLAYERS)]  # clockwise
    tokens: Names
    moose: Name | None = None
    moose_unclear: bool = False  # `moose` is only a guess, so nobody is fined
    moose_rule: bool = True
    leader: Name | None = None
    any_fingers: bool = False
    strict: bool = False
    target: Annotated[int, Meta(ge=1, le=MOST_TOKENS)] = TOKENS_TO_WIN
    head_starts_s: dict[Name, Annotated[float, Meta(ge=0, le=LONGEST_HEAD_START_S)]] = field(
        name="head_starts", default_factory=dict
    )
    children: Names = ()  # each has a head start, may use any fingers, and pays no fines
    close_calls: CloseCalls = "ask"
    token_side: Side = "colour"
    card_side: Side = "colour"
    id: Name | None = None
    source: str | None = None  # the name of the recording or the camera
    seats: dict[Name, Clock] = {}
    open_seats: bool = False  # players are found as they play, so fewer than two may be known yet
    positions: dict[Name, Place] = {}
    excuse_misplaced: bool = False  # a token that already lay in the wrong place brings no further flag
    token_names: dict[Name, Name] = {}  # from a set that was named in an earlier game
    colours: dict[Name, Name] = {}  # of each token's picture, to tell of those that have no name
    given: Names = ()  # "set" and "moose", if people gave them and the picture did not tell
    expects_end: bool = False  # a recording is judged, and the game is unfinished until an `end` line
    # For a record that begins in the middle of a game: who holds what, in the order won, and where it lies.
    owners: dict[Name, Name] = {}
    lying: dict[Name, Name] = {}

    def head_start_s(self, player: str) -> float:
        return self.head_starts_s.get(player, CHILD_HEAD_START_S if player in self.children else 0.0)

    def allows_any_fingers(self, player: str) -> bool:
        return self.any_fingers or player in self.children


class Card(Line, frozen=True, tag="card"):
    at_s: Time = field(name="at")
    objects: Names
    by: Name | None = None
    peeked: bool = False


class FalseStart(Line, frozen=True, tag="false_start"):
    at_s: Time = field(name="at")
    player: Name
    hand: Hand


class Press(Line, frozen=True, tag="press"):
    at_s: Time = field(name="at")
    player: Name
    hand: Hand
    token: Name
    three_fingers: bool = True
    margin_s: Margin = field(name="margin", default=0.0)
    place: Place | None = None
    heard: bool = False
    features: tuple[float, ...] = ()


class Order(Line, frozen=True, tag="order"):
    """Which of two rivals the camera saw land first on a token. A later line for the pair replaces it."""

    at_s: Time = field(name="at")  # of the frame that best proves it
    token: Name
    first: Name
    second: Name
    chance: Chance  # that `first` landed before `second`
    underneath: bool = False  # told by whose fingers lie underneath, not by the times


class Lift(Line, frozen=True, tag="lift"):
    at_s: Time = field(name="at")
    player: Name
    hand: Hand


class Close(Line, frozen=True, tag="close"):
    at_s: Time = field(name="at")


class Reopen(Line, frozen=True, tag="reopen"):
    """The round was closed too soon: more presses follow, and another `close`."""

    at_s: Time = field(name="at")


class TokenTaken(Line, frozen=True, tag="take"):
    """A token came to lie in front of a player, rightly or not."""

    at_s: Time = field(name="at")
    player: Name
    token: Name
    place: Place | None = None


class TokenReturned(Line, frozen=True, tag="return"):
    """A token went from in front of a player to the middle."""

    at_s: Time = field(name="at")
    player: Name
    token: Name
    place: Place | None = None


class TokenShifted(Line, frozen=True, tag="shift"):
    """A token moved without changing hands."""

    at_s: Time = field(name="at")
    token: Name
    place: Place | None = None


class Seat(Line, frozen=True, tag="seat"):
    """A player who was found after the game began."""

    player: Name
    clock: Clock | None = None


class NewToken(Line, frozen=True, tag="token"):
    """A token that was found after the game began."""

    at_s: Time = field(name="at")
    token: Name
    place: Place | None = None
    colour: Name | None = None


class MooseFound(Line, frozen=True, tag="moose"):
    """What the play has shown of which token is the Moose. The last such line holds for the whole game."""

    at_s: Time = field(name="at")
    token: Name
    unclear: bool = False


class NoticeLine(Line, frozen=True, tag="notice"):
    at_s: Time = field(name="at")
    kind: str
    text: str


class Doubt(Line, frozen=True, tag="doubt"):
    """What decided a token could not be seen. Without a token, it is the whole round."""

    at_s: Time = field(name="at")
    kind: Name
    token: Name | None = None
    round: Count | None = None  # by default that of the last card
    inferred: bool = False  # from a take, so it lapses if the token goes back or its press turns up


class Holdings(Line, frozen=True, tag="holdings"):
    """Play began or went on unwatched, and these tokens were found with these players; None is the middle."""

    at_s: Time = field(name="at")
    holders: dict[Name, Name | None]


Action = Literal["start", "pause", "go_on", "rematch"]


class Control(Line, frozen=True, tag="control"):
    """What a person did on a live game's page. No ruling depends on it, but resuming the game does."""

    at_s: Time = field(name="at")
    action: Action


class End(Line, frozen=True, tag="end"):
    """The recording was judged to its end."""


class Ruling(Line, frozen=True, tag="ruling"):
    """Who was first on one of the card's objects; None for nobody."""

    round: Count
    token: Name
    player: Name | None
    at_table: bool = False  # the tied players settled it themselves


class AddPress(Line, frozen=True, tag="add_press"):
    round: Count
    player: Name
    hand: Hand
    token: Name
    at_s: Time = field(name="at")
    margin_s: Margin = field(name="margin", default=0.0)


class VoidPress(Line, frozen=True, tag="void_press"):
    """This was no press. Without a time, it means each press of that hand on that token."""

    round: Count
    player: Name
    hand: Hand
    token: Name
    at_s: Time | None = field(name="at", default=None)


class FixForm(Line, frozen=True, tag="fix_form"):
    round: Count
    player: Name
    hand: Hand
    token: Name
    three_fingers: bool
    at_s: Time | None = field(name="at", default=None)


FlagKind = Literal[
    "bad_form",
    "false_moose",
    "false_start",
    "lifted",
    "moose_missed",
    "moose_moved",
    "peeked",
    "unpaid_penalty",
    "wrong_leader",
    "wrong_take",
]


class Dismiss(Line, frozen=True, tag="dismiss"):
    """A flag was raised wrongly. What it cost the player is lifted with it."""

    round: Count
    kind: FlagKind
    player: Name | None = None


class FixCard(Line, frozen=True, tag="fix_card"):
    round: Count
    objects: Names


class FixObject(Line, frozen=True, tag="fix_object"):
    """One token was on the card, or was not. Unlike `FixCard`, it leaves the card's other objects alone."""

    round: Count
    token: Name
    on_card: bool


class VoidRound(Line, frozen=True, tag="void_round"):
    round: Count


class CatchUp(Line, frozen=True, tag="catch_up"):
    """Play went unseen after this round, so these tokens count as they lie; None is the middle."""

    round: Count
    owners: dict[Name, Name | None]
    before: bool = False  # it was before this round's card
    missed_round: bool = False  # a person entered them as the outcome of a round that has no card line
    put_right: bool = False  # they also lie so, wherever the camera last saw them


class Confirm(Line, frozen=True, tag="confirm"):
    """Answers a doubt: what stands is right. Without a token, it answers all of the round's doubts."""

    round: Count
    token: Name | None = None


class PutRight(Line, frozen=True, tag="put_right"):
    """After this round, a misplaced token was moved to where the score has it."""

    round: Count
    token: Name


class Rename(Line, frozen=True, tag="rename"):
    """A player goes by this name, in the whole game."""

    player: Name
    name: Name


class NameToken(Line, frozen=True, tag="name_token"):
    """People call the token this; without a name, it has none again. Its id stays."""

    token: Name
    name: Annotated[str, Meta(max_length=LONGEST_NAME)] = ""


class FixGame(Line, frozen=True, tag="fix_game"):
    """The whole game was played with this Moose, or under these rules. What is left out stays."""

    moose: Name | None = None
    moose_rule: bool | None = None
    any_fingers: bool | None = None
    strict: bool | None = None


class Undo(Line, frozen=True, tag="undo"):
    """Takes back a correction, counted from 1 through the file; by default the last that stands."""

    correction: Count | None = None


Move = TokenTaken | TokenReturned | TokenShifted
Sighting = (
    Card
    | FalseStart
    | Press
    | Order
    | Lift
    | Close
    | Reopen
    | Move
    | Seat
    | NewToken
    | MooseFound
    | NoticeLine
    | Doubt
    | Holdings
    | Control
    | End
)
RoundCorrection = (
    Ruling
    | AddPress
    | VoidPress
    | FixForm
    | Dismiss
    | FixCard
    | FixObject
    | VoidRound
    | CatchUp
    | Confirm
    | PutRight
)
Correction = RoundCorrection | Rename | NameToken | FixGame
Event = Sighting | Correction | Undo


class Record(Struct, frozen=True):
    game: Game  # with the tokens that were found later
    events: tuple[Event, ...] = ()
    warnings: tuple[str, ...] = ()  # about the file, such as a half-written last line

    @property
    def is_unfinished(self) -> bool:
        """Whether the judging of its recording was stopped, or is still under way."""
        return self.game.expects_end and End() not in self.events

    @property
    def opening(self) -> Game:
        """The game without those tokens, which stays the same while the record grows."""
        game, late = self.game, {event.token for event in self.events if isinstance(event, NewToken)}
        return replace(
            game,
            tokens=tuple(token for token in game.tokens if token not in late),
            positions={token: place for token, place in game.positions.items() if token not in late},
            colours={token: colour for token, colour in game.colours.items() if token not in late},
        )
