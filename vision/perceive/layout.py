"""Learns the table, and learns it again whenever people have changed it or it shows more clearly."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.kinds import Array, Box, Image, Side, other_side
from vision.numerics import distances
from vision.perceive.clarity import CLEARER, STILL_RISING, clarity_at
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation, segment
from vision.states import Layout
from vision.steady import SteadyFrame
from vision.table import Piece, Table, TokenSet, learn_table, read_card
from vision.table.finder import MIN_TOKENS, TOKENS_ACROSS
from vision.table.token_cluster import FULL_SET

GATHER_EVERY_S = 0.25
# Learning takes up to a second, so it waits for the tokens to lie still, but not for ever.
# Part of a set is learnt too, since a card may follow the last token at once and needs a table to be seen.
LYING_S, LONGEST_WAIT_S = 0.7, 2.0
MOVED = 0.25  # token widths
LAID_ANEW = 0.25  # of the tokens have moved
IN_MOTION = 0.6  # of them have moved since the last look: the camera is being put in place
LONGEST_MOTION_S = 6.0
BAR_LEVEL = 24


@dataclass(frozen=True, eq=False)
class LearntTable:
    table: Table
    frame: SteadyFrame  # without people
    layout: Layout
    card: Piece | None  # the smallest in view: a pile of turned cards is larger
    side_in_play: Side | None  # of the cards, as far as the picture tells


class TableLearner:
    def __init__(self, tokens: Side | None, cards: Side | None, known: TokenSet | None) -> None:
        """A side that is not given is told from the picture."""
        self.learnt: LearntTable | None = None
        self.picture: Image | None = None  # each part as it last looked with nobody over it
        self._side, self._card_side, self._known = tokens, cards, known
        self._tokens = self._learnt_tokens = np.zeros((0, 2))  # as the segmenter finds them in that picture
        self._clarity = self._tried_clarity = 0.0
        self._in_motion_since_s = math.inf
        self._gathered_at_s = self._tried_at_s = self._moved_at_s = -math.inf

    @property
    def table(self) -> Table | None:
        return self.learnt.table if self.learnt else None

    def look(self, frame: SteadyFrame, seen: Segmentation) -> bool:
        """Whether it has learnt a new table."""
        if frame.at_s < self._gathered_at_s + GATHER_EVERY_S:
            return False
        before, clarity_before, waited_s = self._tokens, self._clarity, frame.at_s - self._tried_at_s
        self._gather(frame, seen)
        if self._is_being_placed(before, frame.at_s):
            self._moved_at_s = frame.at_s
            return False
        if self._is_clearer and self._clarity < STILL_RISING * clarity_before:
            return self.catch_up()
        if self._differ(self._tokens, before):
            self._moved_at_s = frame.at_s
        # Once nearly all are out, the first card may come at any moment.
        still_s = frame.at_s - self._moved_at_s
        is_laid = still_s > (0 if len(self._tokens) > 0.9 * FULL_SET else LYING_S)
        is_news = is_laid and len(self._tokens) >= MIN_TOKENS and self._moved_at_s > self._tried_at_s
        return (is_news or waited_s > LONGEST_WAIT_S * (2 if self.table else 1)) and self.catch_up()

    def catch_up(self) -> bool:
        """Learns the table now, unless it lies as it was learnt."""
        is_clearer = self._is_clearer
        is_same = not (is_clearer or self._differ(self._tokens, self._learnt_tokens))
        if self.picture is None or (is_same and self.table):
            return False
        self._tried_at_s, self._learnt_tokens = self._gathered_at_s, self._tokens
        self._tried_clarity = self._clarity
        table = learn_table(self.picture, self._side, self._known, self._cards_still_there())
        if table is None or (self.table and not _is_better(table, self.table, is_clearer)):
            return False
        table = table if table.cards else replace(table, cards=self._cards_still_there())
        self.learnt = self._laid_out(table, self.picture)
        return True

    def _is_being_placed(self, before: Array, at_s: float) -> bool:
        """Whether the camera is, by the tokens' places `before`. Those of an unknown set may never settle."""
        if len(self._tokens) < MIN_TOKENS or self._moved(self._tokens, before).mean() <= IN_MOTION:
            self._in_motion_since_s = math.inf
            return False
        self._in_motion_since_s = min(self._in_motion_since_s, at_s)
        return at_s < self._in_motion_since_s + LONGEST_MOTION_S

    def _laid_out(self, table: Table, picture: Image) -> LearntTable:
        before = self.learnt.layout if self.learnt else None
        readings = {card: read_card(table, picture, card) for card in table.cards}
        sides = {card: reading.side for card, reading in readings.items() if reading}
        in_play = self._card_side
        card = min(
            table.cards, key=lambda card: (in_play == sides.get(card, ""), card.radius_px), default=None
        )
        has_both_sides = len(set(sides.values())) > 1
        # Of two cards with unlike sides, only the play shows which is the deck.
        deck = None if has_both_sides and in_play is None else card
        if before and (place := before.deck):
            deck = next((each for each in table.cards if each.holds(place)), deck)
        card = deck or card
        deck_side = sides.get(deck) if deck else None
        in_play = in_play or (other_side(deck_side) if deck_side else None)
        has_turned_cards = len(table.cards) > 1 and (has_both_sides or in_play in sides.values())
        layout = Layout(
            picture=without_bars(picture),
            centre=(picture.shape[1] / 2, picture.shape[0] / 2),
            token_px=table.token_px,
            card_px=math.sqrt(math.pi) * card.radius_px if card else 2 * table.token_px,
            tokens={name: piece.centre for name, piece in table.tokens.items()},
            moose=table.moose,
            deck=deck.centre if deck else None,
            deck_side=deck_side,
            # A turned card that was not there when the table was first learnt has only just been turned.
            has_turned_cards=has_turned_cards and (before is None or before.has_turned_cards),
            moose_is_clear=table.moose_is_clear,
        )
        frame = SteadyFrame.of_picture(0, picture)
        frame.shrink()
        return LearntTable(table, frame, layout, card, in_play)

    def _gather(self, frame: SteadyFrame, seen: Segmentation) -> None:
        self._gathered_at_s, image = frame.at_s, frame.view(frame.size_px)
        if self.picture is not None:
            people = cv2.dilate((seen.people > 0.3).view(np.uint8), np.ones((3, 3), np.uint8))
            hidden = cv2.resize(people, frame.size_px, interpolation=cv2.INTER_NEAREST)
            cv2.copyTo(self.picture, hidden, image)  # what people hide now stays as it was
        self.picture = image
        steady = SteadyFrame.of_picture(frame.at_s, self.picture)
        self._seen = segment(steady.view(seen.input_px), frame.size_px)
        self._tokens = self._seen.whole_tokens(self._token_px)
        self._clarity = float(np.median(clarity_at(steady, self._tokens, self._token_px).tolist() or [0]))

    @property
    def _token_px(self) -> float:
        assert self.picture is not None
        return self.table.token_px if self.table else max(self.picture.shape) / TOKENS_ACROSS

    def _differ(self, now: Array, before: Array) -> bool:
        """Whether a token lies where none did. The segmenter sees a thin one only now and then."""
        before = np.vstack(
            [before, *(piece.centre for piece in self.table.tokens.values())] if self.table else [before]
        )
        return bool(self._moved(now, before).any())

    def _moved(self, now: Array, before: Array) -> Array:
        return np.asarray(distances(now, before).min(axis=1, initial=np.inf) > MOVED * self._token_px)

    @property
    def _is_clearer(self) -> bool:
        return self._clarity > CLEARER * self._tried_clarity > 0

    def _cards_still_there(self) -> tuple[Piece, ...]:
        """Of the last table. A clump of tokens may have passed for a card, and have been spread since."""
        cards = self.table.cards if self.table else ()
        no_card = self._seen.chances[Label.TABLE] + self._seen.chances[Label.TOKEN]
        return tuple(card for card in cards if self._seen.at(no_card, card.spots()).mean() < 0.5)


def _is_better(new: Table, old: Table, is_clearer: bool) -> bool:
    """Whether it shows tokens in new places, the deck at last, or all of them more clearly.

    A shadow may cost a token, and a card that is being turned may add one. So a table that is further from a
    full set counts only if the tokens were laid out anew.
    """
    places = [piece.centre for piece in old.tokens.values()]
    away_px = [min(math.dist(piece.centre, place) for place in places) for piece in new.tokens.values()]
    moved = float(np.mean(np.array(away_px) > MOVED * old.token_px))
    if abs(len(new.tokens) - FULL_SET) > abs(len(old.tokens) - FULL_SET):
        return moved > LAID_ANEW
    return is_clearer or moved > 0 or bool(new.cards and not old.cards)


def without_bars(picture: Image) -> Box:
    """The picture within any black bars round it."""
    grey = cv2.cvtColor(picture[::2, ::2], cv2.COLOR_BGR2GRAY)
    level = min(BAR_LEVEL, 0.15 * float(grey.max()))
    columns, rows = (np.flatnonzero((grey > level).mean(axis=axis) > 0.15) for axis in (0, 1))
    if not len(columns) or not len(rows):
        return 0, 0, picture.shape[1], picture.shape[0]
    return 2 * int(columns[0]), 2 * int(rows[0]), 2 * int(columns[-1] + 1), 2 * int(rows[-1] + 1)
