"""Sorts a record's lines into rounds, and applies people's corrections to what was seen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec.structs import asdict, replace

from referee.record.events import (
    AddPress,
    Card,
    CatchUp,
    Close,
    Confirm,
    Correction,
    Dismiss,
    Doubt,
    Event,
    FalseStart,
    FixCard,
    FixForm,
    FixGame,
    FixObject,
    FlagKind,
    Game,
    Holdings,
    Lift,
    MooseFound,
    Move,
    NoticeLine,
    Order,
    Press,
    PutRight,
    Record,
    Reopen,
    RoundCorrection,
    Ruling,
    Seat,
    TokenReturned,
    TokenTaken,
    VoidPress,
    VoidRound,
)
from referee.record.naming import NameTracker, as_called_now
from referee.rules.holdings import after_moves
from referee.rules.outcome import Amendment
from referee.seats import HOURS

PressCorrection = AddPress | VoidPress | FixForm


@dataclass
class Play:
    """All that is known of one round, from its card up to the next."""

    number: int
    card: Card
    players: tuple[str, ...]
    closed_at_s: float | None = None
    presses: list[Press] = field(default_factory=list)
    orders: dict[tuple[str, frozenset[str]], Order] = field(default_factory=dict)  # by token and pair
    lifts: list[Lift] = field(default_factory=list)
    false_starts: list[FalseStart] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    notices: list[NoticeLine] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    added: set[tuple[str, str]] = field(default_factory=set)  # token and player of presses that people added
    seen_presses: tuple[Press, ...] = ()  # before any correction
    corrected_tokens: set[str] = field(default_factory=set)  # those whose presses a person has corrected
    struck_out: set[Press] = field(default_factory=set)
    dismissed: set[tuple[FlagKind, str | None]] = field(default_factory=set)
    unsettled: set[str] = field(default_factory=set)  # ties whose settling at the table was undone
    caught_up: dict[str, str | None] = field(default_factory=dict)
    caught_up_before: dict[str, str | None] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    confirmed: set[str | None] = field(default_factory=set)  # doubted tokens; None for all of them
    lay_before: dict[str, str | None] = field(default_factory=dict)  # with players, before the first card
    unwatched: dict[str, float] = field(default_factory=dict)  # when each token was found moved
    put_right: set[str] = field(default_factory=set)
    has_gap: bool = False  # whole rounds may have gone unseen before the next card
    card_is_fixed: bool = False
    void: bool = False
    is_last: bool = True

    @property
    def objects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.card.objects))

    @property
    def lying_before(self) -> dict[str, str]:
        return {token: player for token, player in self.lay_before.items() if player}

    @property
    def is_over(self) -> bool:
        return self.closed_at_s is not None or not self.is_last or self.void

    @property
    def corrected_claims(self) -> set[tuple[str, str]]:
        """Each token that a player pressed or took, and that a correction here may have cost them."""
        standing = (amendment.correction for amendment in self.amendments if not amendment.undone)
        named = {getattr(each, "token", None) for each in standing if not isinstance(each, CatchUp | Dismiss)}
        takes = (move for move in self.moves if isinstance(move, TokenTaken))
        claims: list[Press | TokenTaken] = [*self.presses, *takes]
        return {(each.token, each.player) for each in claims if named & {each.token, None}}

    def is_doubted(self, token: str | None) -> bool:
        """Whether a doubt covers the token, answered or not. None asks about the whole round."""
        return any(doubt.token in (token, None) for doubt in self.doubts)

    def excused(self, kind: FlagKind, player: str | None) -> bool:
        return (kind, player) in self.dismissed or (kind, None) in self.dismissed


@dataclass(frozen=True)
class Plays:
    rounds: list[Play]
    players: tuple[str, ...]
    seats: dict[str, float]
    amendments: tuple[Amendment, ...]
    game: Game  # here and in the rounds, players have their present names
    naming: NameTracker


def sort_into_rounds(record: Record) -> Plays:
    record, naming = as_called_now(record)
    rounds: list[Play] = []
    players, clocks = record.game.players, dict(record.game.seats)
    found: list[Holdings] = []
    for event in record.events:
        if isinstance(event, Holdings):
            found.append(event)
        elif isinstance(event, Seat):
            players = _seated(players, clocks, event)
            if rounds and rounds[-1].closed_at_s is None:
                rounds[-1].players = players
        elif isinstance(event, Card):
            rounds.append(Play(len(rounds) + 1, event, players))
        elif rounds:
            _file(event, rounds)
            if isinstance(event, Reopen):
                rounds[-1].players = players  # the late press may be a newcomer's
    for holdings in found if rounds else ():
        _file_holdings(holdings, rounds, record.game.lying)
    game = _as_played(record, naming)
    moose = game.moose if game.moose_rule else None
    for play in rounds if moose and game.moose_unclear else ():
        _doubt_the_moose(play, moose)
    for play, following in pairwise(rounds):
        _claim_late_moves(play, following, moose)
    for play in rounds:
        play.is_last = play is rounds[-1]
        _drop_what_came_after_the_close(play)
        play.seen_presses = tuple(play.presses)
        play.doubts = [doubt for doubt in play.doubts if not _has_lapsed(play, doubt)]
    corrections = enumerate((event for event in record.events if isinstance(event, Correction)), 1)
    amendments = tuple(Amendment(n, line, undone=n not in naming.standing) for n, line in corrections)
    for amendment in amendments:
        if isinstance(amendment.correction, RoundCorrection):
            _amend(rounds[amendment.correction.round - 1], amendment)
    return Plays(rounds, players, clocks, amendments, game, naming)


def _as_played(record: Record, naming: NameTracker) -> Game:
    """With the Moose that the play has shown, and then with what people have corrected."""
    game = record.game
    for found in (event for event in record.events if isinstance(event, MooseFound)):
        game = replace(game, moose=found.token, moose_unclear=found.unclear)
    for fix in (line for line in naming.standing.values() if isinstance(line, FixGame)):
        changes = {key: value for key, value in asdict(fix).items() if value is not None}
        game = replace(game, moose_unclear=game.moose_unclear and not fix.moose, **changes)
    return game


def _doubt_the_moose(play: Play, guess: str | None) -> None:
    """While it is unclear which token it is, what the players did stands wherever that could matter."""
    involved = {*play.objects, *(press.token for press in play.presses), *(move.token for move in play.moves)}
    if guess in involved or any(isinstance(move, TokenReturned) for move in play.moves):
        play.doubts.append(Doubt(play.card.at_s, "moose_unclear", guess))


def _seated(players: tuple[str, ...], clocks: dict[str, float], seat: Seat) -> tuple[str, ...]:
    everyone = (*players, seat.player)
    if seat.clock is not None:
        clocks[seat.player] = seat.clock
    if any(player not in clocks for player in everyone):
        return everyone
    return tuple(sorted(everyone, key=lambda player: (clocks[player] - clocks[everyone[0]]) % HOURS))


def _file(event: Event, rounds: list[Play]) -> None:
    play = rounds[-1]
    match event:
        case Press():
            play.presses.append(event)
        case Order():
            play.orders[event.token, frozenset((event.first, event.second))] = event
        case Lift():
            play.lifts.append(event)
        case FalseStart():
            play.false_starts.append(event)
        case Close() if play.closed_at_s is None:
            play.closed_at_s = event.at_s
        case Reopen():
            play.closed_at_s = None
        case NoticeLine():
            play.notices.append(event)
        case Doubt():
            play = rounds[event.round - 1] if event.round else play
            play.doubts.append(event)
            play.has_gap |= event.kind == "frames_missing" and event.token is None
        case _ if isinstance(event, Move):
            # A token may be noticed in its new place only after the next card has shown.
            noticed_late = len(rounds) > 1 and rounds[-2].card.at_s <= event.at_s < play.card.at_s
            (rounds[-2] if noticed_late else play).moves.append(event)


def _file_holdings(holdings: Holdings, rounds: list[Play], lay_first: Mapping[str, str]) -> None:
    """Tokens that were found in new places are moves of the round in which that happened."""
    play = next((play for play in reversed(rounds) if play.card.at_s <= holdings.at_s), None)
    if play is None:
        rounds[0].lay_before |= {token: player for token, player in holdings.holders.items() if player}
        return
    play.has_gap = True
    before = (move for earlier in rounds[: play.number] for move in earlier.moves)
    first = {**lay_first, **rounds[0].lying_before}
    lying = after_moves(first, (move for move in before if move.at_s <= holdings.at_s))
    for token, player in holdings.holders.items():
        play.unwatched[token] = holdings.at_s
        if player:
            play.moves.append(TokenTaken(holdings.at_s, player, token))
        elif token in lying:
            play.moves.append(TokenReturned(holdings.at_s, lying[token], token))


def _claim_late_moves(play: Play, following: Play, moose: str | None) -> None:
    """Gives a doubted round the token moves that settle it, even if they come after the next card."""
    if not play.doubts:
        return
    named = {*play.objects, *(doubt.token for doubt in play.doubts)}
    moved = {move.token for move in play.moves if isinstance(move, TokenTaken)}
    next_race_s = min((press.at_s for press in following.presses), default=following.card.at_s)

    def is_late(move: Move) -> bool:
        if move.token in following.unwatched:
            return False
        if isinstance(move, TokenReturned):
            return moose is not None and play.is_doubted(moose) and move.at_s < next_race_s
        is_awaited = move.token in named - moved and play.is_doubted(move.token)
        played_again = {*following.objects, *(press.token for press in following.presses)}
        return isinstance(move, TokenTaken) and is_awaited and move.token not in played_again

    play.moves += filter(is_late, following.moves)
    following.moves = [move for move in following.moves if not is_late(move)]


def _has_lapsed(play: Play, doubt: Doubt) -> bool:
    """An inferred doubt is written as soon as a token is taken, and what follows may remove its reason."""
    if not doubt.inferred:
        return False
    is_pressed = any(press.token == doubt.token for press in play.presses)
    return doubt.token not in after_moves({}, play.moves) or (doubt.kind == "unseen_press" and is_pressed)


def _drop_what_came_after_the_close(play: Play) -> None:
    """Drops presses made after the close, when hands are only tidying up."""
    if play.closed_at_s is not None:
        play.presses = [press for press in play.presses if press.at_s <= play.closed_at_s]
        play.lifts = [lift for lift in play.lifts if lift.at_s < play.closed_at_s]
    # Of a take and a return at one instant, the return is taken to be the later.
    play.moves.sort(key=lambda move: (move.at_s, isinstance(move, TokenReturned), move.token, repr(move)))


def _amend(play: Play, amendment: Amendment) -> None:
    play.amendments.append(amendment)
    correction = amendment.correction
    if not amendment.undone:
        _apply(play, correction)
    elif isinstance(correction, Ruling) and correction.at_table:
        play.unsettled.add(correction.token)


def _apply(play: Play, correction: Correction) -> None:
    match correction:
        case Ruling():
            play.rulings[correction.token] = correction
        case AddPress(at_s=at_s, player=player, hand=hand, token=token, margin_s=margin_s):
            play.presses.append(Press(at_s, player, hand, token, margin_s=margin_s))
            play.struck_out.discard(play.presses[-1])
            play.added.add((token, player))
            play.corrected_tokens.add(token)
        case VoidPress() | FixForm():
            _correct_presses(play, correction)
        case Dismiss():
            play.dismissed.add((correction.kind, correction.player))
        case FixCard():
            play.card = replace(play.card, objects=correction.objects)
            play.card_is_fixed = True
        case FixObject(token=token, on_card=on_card):
            others = tuple(each for each in play.objects if each != token)
            play.card = replace(play.card, objects=(*play.objects, token) if on_card else others)
            play.card_is_fixed = True
        case VoidRound():
            play.void = True
        case CatchUp():
            (play.caught_up_before if correction.before else play.caught_up).update(correction.owners)
            play.put_right.update(correction.owners if correction.put_right else ())
        case PutRight():
            play.put_right.add(correction.token)
        case Confirm():
            play.confirmed.add(correction.token)


def is_meant(press: Press, correction: PressCorrection) -> bool:
    named = correction.player, correction.hand, correction.token
    return (press.player, press.hand, press.token) == named and correction.at_s in (None, press.at_s)


def _correct_presses(play: Play, correction: VoidPress | FixForm) -> None:
    for index, press in enumerate(play.presses):
        if is_meant(press, correction) and press not in play.struck_out:
            play.corrected_tokens.add(press.token)
            if isinstance(correction, VoidPress):
                play.struck_out.add(press)
            else:
                play.presses[index] = replace(press, three_fingers=correction.three_fingers)
