"""Converts vision's observations into record lines and evidence."""

import math
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from referee.errors import BadInput, quoted
from referee.options import Options
from referee.record import evidence
from referee.record.events import (
    RECORD_FORMAT,
    Card,
    Close,
    Doubt,
    Event,
    FalseStart,
    Game,
    Holdings,
    Lift,
    MooseFound,
    Move,
    NewToken,
    NoticeLine,
    Order,
    Place,
    Press,
    Reopen,
    TokenReturned,
    TokenShifted,
    TokenTaken,
)
from referee.seats import Player, clockwise
from referee.seeing.token_names import colours_of
from vision import observations
from vision.observations import (
    CardSeen,
    DoubtSeen,
    FinishSeen,
    HoldingsSeen,
    MooseSeen,
    PressSeen,
    RoundSeen,
    Still,
    TableSeen,
    TokenFound,
    TokenMoved,
)
from vision.table.token_cluster import FULL_SET

# Tenths of a millisecond: finer than any margin.
TIME_DIGITS = 4
CHANCE_DIGITS = 3


def game_line(table: TableSeen, options: Options, players: Sequence[Player], leader: str | None) -> Game:
    return Game(
        format=RECORD_FORMAT,
        players=tuple(player.name for player in clockwise(players)),
        tokens=tuple(table.tokens),
        moose=_moose(table, options),
        moose_unclear=options.moose_rule and options.moose is None and not table.moose_is_clear,
        moose_rule=options.moose_rule,
        leader=leader,
        any_fingers=options.any_fingers,
        strict=options.strict,
        token_side=options.token_side or table.token_side,
        card_side=options.card_side or table.card_side,
        id=secrets.token_hex(8),
        source=options.source,
        seats={player.name: round(float(player.clock), 2) for player in players},
        open_seats=options.open_seats or not options.players,
        given=tuple(name for name, value in (("set", options.set_path), ("moose", options.moose)) if value),
        positions={token: _place(place) for token, place in table.tokens.items()},
        excuse_misplaced=True,
        colours=colours_of(table.token_jpegs) if table.token_side == "colour" else {},
    )


def table_notices(table: TableSeen, options: Options) -> Iterator[NoticeLine]:
    at_s = round(float(table.at_s), TIME_DIGITS)
    if len(table.tokens) < FULL_SET:
        text = f"Found {len(table.tokens)} tokens of a full set's {FULL_SET}. They will do."
        yield NoticeLine(at_s, "few_tokens", text)
    if options.moose_rule and not table.moose_is_clear and options.moose is None:
        text = "No token is clearly the middle one. Nobody is fined until the play shows which is the Moose."
        yield NoticeLine(at_s, "moose_unclear", text)


@dataclass(frozen=True)
class ObservationConverter:
    game: Game
    seats: Sequence[Player]  # in the watcher's order
    offset_s: float = 0.0  # from the watcher's clock to the record's

    def time(self, at_s: float) -> float:
        return round(float(at_s) + self.offset_s, TIME_DIGITS)

    def token_line(self, seen: TokenFound) -> NewToken:
        colours = colours_of({seen.token: seen.jpeg}) if self.game.token_side == "colour" else {}
        return NewToken(self.time(seen.at_s), seen.token, _place(seen.place), colours.get(seen.token))

    def moose_line(self, seen: MooseSeen) -> MooseFound:
        return MooseFound(self.time(seen.at_s), seen.token, unclear=not seen.is_clear)

    def card_lines(self, seen: CardSeen) -> Iterator[Event]:
        at_s, by = self.time(seen.at_s), None if seen.by is None else self.seats[seen.by].name
        yield Card(at_s, tuple(t for t in seen.objects if t in self.game.tokens), by, bool(seen.peeked))
        for seat, hand in seen.early_hands:
            yield FalseStart(at_s, self.seats[seat].name, hand)

    def round_lines(self, seen: RoundSeen) -> Iterator[Event]:
        if seen.again:
            yield Reopen(self.time(min((press.at_s for press in seen.presses), default=seen.closed_at_s)))
        for press in sorted(seen.presses, key=lambda press: press.at_s):
            if press.token in self.game.tokens:
                yield from self._press_lines(press)
        for order in seen.orders:
            if order.token in self.game.tokens:
                first, second = self.seats[order.first].name, self.seats[order.second].name
                chance = round(float(order.chance), CHANCE_DIGITS)
                yield Order(self.time(order.at_s), order.token, first, second, chance, bool(order.underneath))
        # A press after the close would not count.
        yield Close(self.time(max([seen.closed_at_s, *(press.at_s for press in seen.presses)])))

    def move_line(self, seen: TokenMoved, lying: Mapping[str, str]) -> Move:
        at_s, place = self.time(seen.at_s), _place(seen.place)
        before, now = lying.get(seen.token), None if seen.seat is None else self.seats[seen.seat].name
        if now and now != before:
            return TokenTaken(at_s, now, seen.token, place)
        if before and not now:
            return TokenReturned(at_s, before, seen.token, place)
        return TokenShifted(at_s, seen.token, place)

    def doubt_line(self, seen: DoubtSeen, last_round: int) -> Doubt:
        return Doubt(self.time(seen.at_s), seen.kind, seen.token, last_round - 1 if seen.is_late else None)

    def holdings_line(self, seen: HoldingsSeen, lying: Mapping[str, str], is_complete: bool) -> Holdings:
        """Lists the tokens that moved. With `is_complete`, any not seen with a player is in the middle."""
        found = {token: None if s is None else self.seats[s].name for token, s in seen.holders.items()}
        holders = dict.fromkeys(lying if is_complete else ()) | found
        moved = {
            t: player for t, player in holders.items() if t in self.game.tokens and player != lying.get(t)
        }
        return Holdings(self.time(seen.at_s), moved)

    def notice_line(self, seen: observations.Notice) -> NoticeLine:
        return NoticeLine(self.time(seen.at_s), seen.kind, seen.text)

    def table_evidence(self, seen: TableSeen) -> evidence.TableEvidence:
        size_px = int(seen.size_px[0]), int(seen.size_px[1])
        return evidence.TableEvidence(
            *self._head, size_px, float(seen.token_px), seen.token_jpegs, self._picture(seen.picture)
        )

    def card_evidence(self, seen: CardSeen) -> evidence.CardEvidence:
        return evidence.CardEvidence(*self._head, self._picture(seen.picture))

    def round_evidence(
        self, seen: RoundSeen, earlier: evidence.RoundEvidence | None
    ) -> evidence.RoundEvidence:
        """Late presses add to the `earlier` evidence of their round."""
        finishes = {finish.token: finish for finish in (earlier.finishes if earlier else ())}
        finishes |= {f.token: self._finish(f) for f in seen.finishes if f.frames or f.token not in finishes}
        return evidence.RoundEvidence(
            *self._head,
            earlier.picture if earlier and earlier.picture.jpeg else self._picture(seen.picture),
            tuple(finishes.values()),
            earlier.approaches if earlier else (),
        )

    def doubt_evidence(self, seen: DoubtSeen, earlier: Iterable[evidence.Moment]) -> evidence.DoubtEvidence:
        moment = evidence.Moment(seen.token, tuple(map(self._picture, seen.frames)))
        return evidence.DoubtEvidence(*self._head, tuple(dict.fromkeys((*earlier, moment))))

    @property
    def _head(self) -> tuple[int, str | None]:
        return evidence.EVIDENCE_FORMAT, self.game.id

    def _press_lines(self, seen: PressSeen) -> Iterator[Event]:
        player = self.seats[seen.seat].name
        yield Press(
            at_s=self.time(seen.at_s),
            player=player,
            hand=seen.hand,
            token=seen.token,
            three_fingers=bool(seen.three_fingers),
            margin_s=round(float(seen.margin_s), TIME_DIGITS),
            place=_place(seen.place),
            heard=bool(seen.heard),
            features=_rounded(seen.features),
        )
        if seen.lifted_at_s is not None:
            yield Lift(self.time(seen.lifted_at_s), player, seen.hand)

    def _picture(self, still: Still) -> evidence.FrameCrop:
        left, top, right, bottom = map(int, still.box)
        return evidence.FrameCrop(self.time(still.at_s), (left, top, right, bottom), still.jpeg)

    def _finish(self, seen: FinishSeen) -> evidence.Finish:
        frames = tuple(map(self._picture, seen.frames))
        return evidence.Finish(
            seen.token,
            frames,
            self.time(seen.sound_from_s),
            float(seen.sound_step_s),
            _rounded(seen.sound_peaks),
        )


def _moose(table: TableSeen, options: Options) -> str:
    if options.moose is None:
        return table.moose
    if moose := options.moose_among(table.tokens, table.token_px):
        return moose
    if options.moose_place:
        raise BadInput("moose_not_there", moose=options.moose)
    raise BadInput("moose_not_named", moose=quoted(options.moose))


def _place(point: Place) -> Place:
    return round(float(point[0]), 1), round(float(point[1]), 1)


def _rounded(values: Iterable[float]) -> tuple[float, ...]:
    """Returns nothing if any value is not finite, since JSON has no NaN and a partial list is useless."""
    rounded = tuple(round(float(value), 4) for value in values)
    return rounded if all(map(math.isfinite, rounded)) else ()
