"""Looks during a game for tokens that a hand, a shadow or a blur hid while the table was learnt."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from vision.kinds import Array
from vision.perceive.channels import Label
from vision.perceive.segmenter import Segmentation
from vision.perceive.vetting import UNLIKELY, vetted, without_cloth
from vision.steady import SteadyFrame
from vision.table import Piece, Table, TokenSet
from vision.table.learning import with_new_tokens
from vision.table.token_cluster import FULL_SET

# A search takes about a second, and people may play with a smaller set. So searches grow rare, and end.
FIRST_WAIT_S, MOST_SEARCHES_IN_VAIN = 1.5, 4
MOST_HIDDEN = 0.05  # of the tokens that are known
# In token widths, from the nearest known token.
APART, AMONG = 0.7, 3.0


class MissedTokenSearch:
    def __init__(self, known: TokenSet | None) -> None:
        self._known = known
        self._due_at_s, self._in_vain = -math.inf, 0

    def look(self, frame: SteadyFrame, seen: Segmentation, table: Table, places: Array) -> Table:
        """The table, with more tokens if any were found. `places` are where its tokens lie now."""
        is_over = len(table.tokens) >= FULL_SET or self._in_vain >= MOST_SEARCHES_IN_VAIN
        if is_over or frame.at_s < self._due_at_s:
            return table
        first_places = np.array([piece.centre for piece in table.tokens.values()])
        if seen.at(seen.people, first_places[None]).mean() > MOST_HIDDEN:
            return table

        def is_new(piece: Piece) -> bool:
            chances = (seen.people, seen.chances[Label.CARD], seen.chances[Label.TOKEN])
            person, card, token = (seen.at(each, piece.spots()) for each in chances)
            is_plain = person.max() < 0.5 and card.mean() < token.mean() and token.mean() > UNLIKELY
            is_apart = cdist([piece.centre], places).min() > APART * table.token_px
            return bool(
                is_plain and is_apart and cdist([piece.centre], first_places).min() < AMONG * table.token_px
            )

        image = frame.view(frame.size_px)
        # Each way of searching finds tokens that the other misses, so they take turns.
        painted = without_cloth(image, seen) if self._in_vain % 2 else None
        more = with_new_tokens(
            table, image, self._known, lambda pieces: vetted(pieces, seen), is_new, painted
        )
        self._in_vain += more is table
        self._due_at_s = frame.at_s + FIRST_WAIT_S * 2**self._in_vain
        return more
