"""Learns the table, and learns it again whenever people have changed it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from vision.kinds import Array, Box, Image, Side, other_side
from vision.perceive.channels import Label
from vision.perceive.segmenter import Segmentation, Segmenter
from vision.perceive.vetting import vetted, whole_tokens, without_cloth
from vision.states import Layout
from vision.steady import SteadyFrame
from vision.table import Piece, Table, TokenSet, learn_table, read_card
from vision.table.learning import MIN_TOKENS, MIN_WITHOUT_DECK
from vision.table.token_cluster import FULL_SET

GATHER_EVERY_S = 0.25
# Learning takes up to a second, so it waits for the tokens to lie still, but not for ever.
LYING_S, LONGEST_WAIT_S = 0.7, 2.0
MOVED = 0.25  # token widths
LAID_ANEW = 0.25  # of the tokens have moved
TOKENS_ACROSS = 25  # a first guess at how many fit along the picture
BAR_LEVEL = 24
AGREED = 0.7  # the share of the segmenter's tokens that a table should have


@dataclass(frozen=True, eq=False)
class LearntTable:
    table: Table
    picture: Image  # without people
    layout: Layout
    card: Piece | None  # the smallest in view: a pile of turned cards is larger
    side_in_play: Side | None  # of the cards, as far as the picture tells


class TableLearner:
    def __init__(self, tokens: Side | None, cards: Side | None, known: TokenSet | None) -> None:
        """A side that is not given is told from the picture."""
        self.learnt: LearntTable | None = None
        self.picture: Image | None = None  # each part as it last looked with nobody over it
        self._side, self._card_side, self._known = tokens, cards, known
        self._segmenter = Segmenter()
        self._tokens = self._learnt_tokens = np.zeros((0, 2))  # as the segmenter finds them in that picture
        self._gathered_at_s = self._tried_at_s = self._moved_at_s = -math.inf

    @property
    def table(self) -> Table | None:
        return self.learnt.table if self.learnt else None

    def look(self, frame: SteadyFrame, seen: Segmentation) -> bool:
        """Whether it has learnt a new table."""
        if frame.at_s < self._gathered_at_s + GATHER_EVERY_S:
            return False
        before, waited_s = self._tokens, frame.at_s - self._tried_at_s
        self._gather(frame, seen)
        if self._differ(self._tokens, before):
            self._moved_at_s = frame.at_s
        # Once nearly all are out, the first card may come at any moment.
        still_s = frame.at_s - self._moved_at_s
        is_laid = still_s > (0 if len(self._tokens) > 0.9 * FULL_SET else LYING_S)
        is_news = is_laid and len(self._tokens) >= MIN_TOKENS and self._moved_at_s > self._tried_at_s
        return (is_news or waited_s > LONGEST_WAIT_S * (2 if self.table else 1)) and self.catch_up()

    def catch_up(self) -> bool:
        """Learns the table now, unless it lies as it was learnt."""
        is_same = not self._differ(self._tokens, self._learnt_tokens)
        if self.picture is None or (is_same and self.table):
            return False
        self._tried_at_s, self._learnt_tokens = self._gathered_at_s, self._tokens
        table = self._table_in(self.picture)
        if table is None or (self.table and not _is_better(table, self.table)):
            return False
        table = table if table.cards else replace(table, cards=self._cards_still_there())
        self.learnt = self._laid_out(table, self.picture)
        return True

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
        return LearntTable(table, picture, layout, card, in_play)

    def _table_in(self, picture: Image) -> Table | None:
        """A second try, with the cloth painted over, follows if the segmenter sees a set that was missed."""
        table = learn_table(picture, self._side, self._known, self._vetted)
        if len(self._tokens) < MIN_WITHOUT_DECK or self._agreement(table) >= AGREED:
            return table
        other = learn_table(
            picture, self._side, self._known, self._vetted, without_cloth(picture, self._seen)
        )
        return other if self._agreement(other) >= AGREED else table

    def _agreement(self, table: Table | None) -> float:
        """The share of the segmenter's tokens that the table has too."""
        if table is None:
            return 0.0
        away_px = cdist(self._tokens, [piece.centre for piece in table.tokens.values()]).min(axis=1)
        # The usual gap between neighbours stands in for a token's width, which a wrong table gets wrong.
        apart_px = np.median(np.sort(cdist(self._tokens, self._tokens), axis=1)[:, 1])
        return float(np.mean(away_px < MOVED * apart_px))

    def _gather(self, frame: SteadyFrame, seen: Segmentation) -> None:
        self._gathered_at_s, image = frame.at_s, frame.view(frame.size_px)
        if self.picture is None:
            self.picture = image
        else:
            people = cv2.dilate((seen.people > 0.3).view(np.uint8), np.ones((3, 3), np.uint8))
            free = cv2.resize(1 - people, frame.size_px, interpolation=cv2.INTER_NEAREST)
            self.picture = cv2.copyTo(image, free, self.picture.copy())
        small = SteadyFrame.of_picture(frame.at_s, self.picture).view(seen.input_px)
        self._seen = self._segmenter.run(small, frame.size_px)
        self._tokens = whole_tokens(self._seen, self._token_px)

    @property
    def _token_px(self) -> float:
        assert self.picture is not None
        return self.table.token_px if self.table else max(self.picture.shape) / TOKENS_ACROSS

    def _differ(self, now: Array, before: Array) -> bool:
        """Whether a token lies where none did. The segmenter sees a thin one only now and then."""
        before = np.vstack(
            [before, *(piece.centre for piece in self.table.tokens.values())] if self.table else [before]
        )
        gaps = np.linalg.norm(now[:, None] - before[None], axis=2).min(axis=1, initial=np.inf)
        return bool((gaps > MOVED * self._token_px).any())

    def _cards_still_there(self) -> tuple[Piece, ...]:
        """Of the last table. A clump of tokens may have passed for a card, and have been spread since."""
        cards = self.table.cards if self.table else ()
        no_card = self._seen.chances[Label.TABLE] + self._seen.chances[Label.TOKEN]
        return tuple(card for card in cards if self._seen.at(no_card, card.spots()).mean() < 0.5)

    def _vetted(self, pieces: tuple[Piece, ...]) -> tuple[Piece, ...]:
        return vetted(pieces, self._seen, self._cards_still_there())


def _is_better(new: Table, old: Table) -> bool:
    """Whether it shows tokens in new places, or the deck at last.

    A shadow may cost a token, and a card that is being turned may add one. So a table that is further from a
    full set counts only if the tokens were laid out anew.
    """
    places = [piece.centre for piece in old.tokens.values()]
    away_px = [min(math.dist(piece.centre, place) for place in places) for piece in new.tokens.values()]
    moved = float(np.mean(np.array(away_px) > MOVED * old.token_px))
    if abs(len(new.tokens) - FULL_SET) > abs(len(old.tokens) - FULL_SET):
        return moved > LAID_ANEW
    return moved > 0 or bool(new.cards and not old.cards)


def without_bars(picture: Image) -> Box:
    """The picture within any black bars round it."""
    grey = cv2.cvtColor(picture[::2, ::2], cv2.COLOR_BGR2GRAY)
    level = min(BAR_LEVEL, 0.15 * float(grey.max()))
    columns, rows = (np.flatnonzero((grey > level).mean(axis=axis) > 0.15) for axis in (0, 1))
    if not len(columns) or not len(rows):
        return 0, 0, picture.shape[1], picture.shape[0]
    return 2 * int(columns[0]), 2 * int(rows[0]), 2 * int(columns[-1] + 1), 2 * int(rows[-1] + 1)
