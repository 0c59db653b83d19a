"""What the rules make of a record. Each part carries its reason, which `referee.words` can say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from referee.record.events import Correction, FlagKind, Game, NoticeLine, Press
from referee.rules.places import TokenPlaces

# People at the table cannot tell apart two landings that are closer than this.
CLOSE_CALL_S = 0.1

VoidReason = Literal["bad_form", "hand_spent", "false_start", "struck_out", "void_round"]
CallReason = Literal["alone", "first", "too_close", "likeliest", "nobody", "ruled", "settled", "unrefereed"]
Effect = Literal["won", "stolen", "defended", "safe", "stays"]
PenaltyReason = Literal["moose_late", "moose_missed", "false_moose", "paid_unrefereed"]
Outranked = Literal[
    "after_end",
    "any_fingers",
    "false_start",
    "hand_spent",
    "holdings",
    "later",
    "no_press",
    "not_shown",
    "off_card",
    "presses",
    "ruling",
    "void_round",
]

UNWATCHED = "unwatched"  # the kind of doubt about a token that changed hands while the referee was away


@dataclass(frozen=True)
class JudgedPress:
    press: Press
    reaction_s: float  # since the card showed
    on_card: bool
    void: VoidReason | None = None

    @property
    def is_ordinary(self) -> bool:
        """Whether there is nothing to remark on."""
        return self.on_card and self.void is None and self.press.three_fingers


@dataclass(frozen=True)
class Call:
    """Who was first on one of the card's objects. One that nobody pressed has no call, unless in doubt."""

    token: str
    player: str | None  # None while it is too close, or when a person ruled for nobody
    reason: CallReason
    effect: Effect
    owner: str | None  # who held the token before the round
    presses: tuple[Press, ...]  # each rival's first valid one, in the order in which they most likely landed
    tied: tuple[str, ...]  # those who cannot be told apart, even after a ruling
    # What the camera saw of a contest, whatever people made of it.
    likeliest: str | None = None  # to have been first; None in a dead heat
    chance: float = 1.0  # that the first of the rivals was first
    underneath: bool = False  # it was decided by whose fingers lie underneath
    gap_s: float | None = None  # between the first two rivals; None if their times contradict their order
    proof_at_s: float | None = None  # the frame that best shows their order, if the record names one
    head_starts_s: tuple[tuple[str, float], ...] = ()  # if the rivals' differ; the gap then counts them

    @property
    def rivals(self) -> tuple[str, ...]:
        return tuple(press.player for press in self.presses)

    @property
    def is_contested(self) -> bool:
        return len(self.presses) > 1

    @property
    def times_agree(self) -> bool:
        """Whether the rivals' times bear out the order that was called, so that they may be shown."""
        head_starts_s = dict(self.head_starts_s)
        times_s = [press.at_s - head_starts_s.get(press.player, 0) for press in self.presses]
        return self.gap_s is not None and all(round(b - a, 6) >= 0 for a, b in pairwise(times_s))

    @property
    def moments_s(self) -> list[float]:
        """What a photo finish must show, earliest first: the landings that decide it, and the proof."""
        landings_s = [p.at_s for n, p in enumerate(self.presses) if n < 2 or p.player in self.tied]
        return sorted(landings_s if self.proof_at_s is None else [*landings_s, self.proof_at_s])

    @property
    def is_close(self) -> bool:
        """Whether it is worth a second look."""
        return self.is_within(CLOSE_CALL_S)

    def is_within(self, gap_s: float) -> bool:
        """Whether it was a contest that close, or one that the times did not decide."""
        return self.is_contested and (bool(self.tied) or self.underneath or (self.gap_s or 0) < gap_s)

    @property
    def is_open(self) -> bool:
        """Whether it still waits for a person's ruling."""
        return self.reason == "too_close"

    @property
    def first(self) -> tuple[str, ...]:
        """Who counts as first for now: all of the tied, unless it is decided between them."""
        if self.is_open or self.reason == "nobody":
            return self.tied
        return (self.player,) if self.player else ()


@dataclass(frozen=True)
class Penalty:
    player: str
    reason: PenaltyReason
    fine: int  # what the rule asks, whatever the player has
    eligible: tuple[str, ...]  # what may pay it, the most recently won first
    paid: tuple[str, ...]  # seen going back
    unpaid: tuple[str, ...]  # not seen going back, and counted as returned
    lapsed: tuple[str, ...] = ()  # seen going back, but since a correction they were not this player's
    is_waived: bool = False  # a child pays no fine

    @property
    def due(self) -> int:
        return len(self.paid) + len(self.unpaid)


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    player: str | None
    tokens: tuple[str, ...] = ()
    lapsed: tuple[str, ...] = ()  # of an unpaid penalty: what the player did pay with, as in `Penalty`


@dataclass(frozen=True)
class Question:
    """A doubt as it stands now. Without a token, it is about the whole round."""

    kind: str
    token: str | None
    at_s: float
    answered: bool
    holder: str | None = None  # who has a token that moved unwatched; for other doubts the call says
    before_card: bool = False  # it lay there before the round
    # The tokens that it is about, each with whether a person has answered for it.
    tokens: tuple[tuple[str, bool], ...] = ()


@dataclass(frozen=True)
class Amendment:
    """A correction as it stands now. `Undo(number)` takes it back."""

    number: int
    correction: Correction
    undone: bool = False
    outranked: Outranked | None = None  # why it stands but does not count


@dataclass(frozen=True)
class RuledRound:
    number: int  # from 1
    shown_at_s: float
    closed_at_s: float | None
    leader: str | None  # whoever turned the card; None only while no player is known
    card: tuple[str, ...]
    presses: tuple[JudgedPress, ...]  # earliest first
    calls: tuple[Call, ...]
    penalties: tuple[Penalty, ...]  # with those of players who have nothing to pay
    flags: tuple[Flag, ...]
    scores: Mapping[str, int]
    notices: tuple[NoticeLine, ...]
    void: bool
    amendments: tuple[Amendment, ...] = ()
    doubts: tuple[Question, ...] = ()
    after_end: bool = False  # played after the game was won, so it has presses but no calls
    owners_before: Mapping[str, str] = field(default_factory=dict)  # as its card showed, in the order won
    lying_before: Mapping[str, str] = field(default_factory=dict)

    def call_on(self, token: str) -> Call | None:
        return next((call for call in self.calls if call.token == token), None)

    @property
    def scores_before(self) -> dict[str, int]:
        """As its card showed, with any rounds that were missed."""
        held = list(self.owners_before.values())
        return {player: held.count(player) for player in self.scores}

    @property
    def open_doubts(self) -> tuple[Question, ...]:
        """The doubts that nobody has answered, one for each token."""
        unanswered = (doubt for doubt in self.doubts if not doubt.answered)
        return tuple({(doubt.token, doubt.before_card): doubt for doubt in unanswered}.values())

    @property
    def findings(self) -> tuple[Question | Call | Penalty | Flag, ...]:
        """What there is to tell, without the flags that a penalty already tells."""
        flags = (flag for flag in self.flags if flag.kind not in ("moose_missed", "false_moose"))
        return (*self.open_doubts, *self.calls, *self.penalties, *flags)

    @property
    def awards(self) -> dict[str, str]:
        return {c.token: c.player for c in self.calls if c.player and c.effect != "safe"}

    @property
    def too_close(self) -> tuple[str, ...]:
        return tuple(call.token for call in self.calls if call.tied)

    @property
    def moose_safe(self) -> tuple[str, ...]:
        return next((call.first for call in self.calls if call.effect == "safe"), ())


@dataclass(frozen=True)
class MissedRound:
    """A round that the referee did not see, and whose outcome a person entered."""

    after: int  # the round before it, or 0
    at_s: float  # a guess: as the round before it closed
    awards: Mapping[str, str]
    returned: Mapping[str, int]  # how many tokens each player put back
    scores: Mapping[str, int]
    amendment: Amendment

    @property
    def number(self) -> float:
        """Only its place between the others, such as 2.5."""
        return self.after + 0.5


@dataclass(frozen=True)
class Misplaced:
    """A token that should move. None is the middle."""

    token: str
    lies_with: str | None
    belongs_to: str | None


@dataclass(frozen=True)
class Outcome:
    game: Game
    players: tuple[str, ...]  # clockwise, with those found late
    seats: Mapping[str, float]  # clock positions, as far as they are known
    rounds: tuple[RuledRound, ...]  # up to the end of the game, without one that is still being played
    holdings: Mapping[str, tuple[str, ...]]  # each player's tokens, in the order won
    winners: tuple[str, ...]
    next_leader: str | None
    racing: bool  # a card has shown and its round has not closed
    misplaced: tuple[Misplaced, ...]
    amendments: tuple[Amendment, ...]
    notices: tuple[NoticeLine, ...]
    after_end: tuple[RuledRound, ...] = ()
    missed_rounds: tuple[MissedRound, ...] = ()
    token_names: Mapping[str, str] = field(default_factory=dict)  # of those that have one
    recorded_as: Mapping[str, str] = field(default_factory=dict)  # each player's name before any rename
    is_unfinished: bool = False  # its recording was not judged to the end
    places: TokenPlaces = field(default_factory=TokenPlaces)

    @property
    def played(self) -> tuple[RuledRound, ...]:
        """Every round that is over, whether it counts or not."""
        return (*self.rounds, *self.after_end)

    @property
    def story(self) -> tuple[RuledRound | MissedRound, ...]:
        """Every round that counts, seen or missed, in the order of play."""
        rounds: list[RuledRound | MissedRound] = [*self.rounds, *self.missed_rounds]
        return tuple(sorted(rounds, key=lambda each: each.number))

    @property
    def scores(self) -> dict[str, int]:
        return {player: len(tokens) for player, tokens in self.holdings.items()}

    @property
    def owing(self) -> tuple[Penalty, ...]:
        """The penalties that players can still choose how to pay."""
        if self.racing or self.winners or not self.rounds:
            return ()
        return tuple(penalty for penalty in self.rounds[-1].penalties if penalty.unpaid)

    @property
    def open_doubts(self) -> tuple[tuple[int, Question], ...]:
        """The doubts that nobody has answered, each with its round's number."""
        return tuple((ruled.number, doubt) for ruled in self.rounds for doubt in ruled.open_doubts)

    @property
    def open_calls(self) -> tuple[tuple[int, Call], ...]:
        """The close calls that nobody has settled, each with its round's number."""
        return tuple((r.number, call) for r in self.rounds for call in r.calls if call.is_open)
