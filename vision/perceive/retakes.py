"""Keeps a table's pictures improving during the game.

The table is looked at again when tokens show more clearly than they were learnt, and while some are missing.
"""

import math

import numpy as np

from vision.kinds import Array
from vision.numerics import distances
from vision.observations import Phase
from vision.perceive.clarity import CLEARER, STILL_RISING, clarity_at
from vision.segmenter.channels import Label
from vision.segmenter.network import Segmentation
from vision.states import TokenState
from vision.steady import SteadyFrame
from vision.table import Piece, Table, TokenSet
from vision.table.finder import UNLIKELY
from vision.table.learning import find_table, improved
from vision.table.token_cluster import FULL_SET

# A look takes up to a second, and people may play with a smaller set. So looks grow rare.
FIRST_WAIT_S = 1.5
MOST_SEARCHES_IN_VAIN = 4
MUCH_CLEARER = 1.7  # a single token that gains so much is worth a look
MOST_HIDDEN = 0.05  # of the tokens that are known
SAME_PLACE = 0.25  # token widths
APART = 0.7  # a new token lies so far from any known one
CLEAR_OF = 0.95  # and one that is retaken so far from its neighbours
AMONG = 3.0  # and so near to where one first lay


class Retaker:
    def __init__(self, table: Table, frame: SteadyFrame, known: TokenSet | None) -> None:
        self.table, self._known = table, known
        self.clarity = 1.0  # of the last frame, against the picture that the table was learnt from
        places = np.array([piece.centre for piece in table.tokens.values()])
        first = clarity_at(frame, places, table.token_px)
        self._first = dict(zip(table.tokens, first.tolist(), strict=True))
        self._best = dict(self._first)  # the clearest view of each token that has been tried
        self._last: dict[str, float] = {}
        self._due_at_s, self._in_vain = -math.inf, 0

    def look(
        self, frame: SteadyFrame, seen: Segmentation, tokens: dict[str, TokenState], phase: Phase
    ) -> dict[str, Piece]:
        """The tokens whose pictures it has taken. A gain for a few of them waits for the race to end."""
        visible = [name for name, token in tokens.items() if token.status == "visible"]
        places = np.array([tokens[name].place for name in visible])
        now = dict(zip(visible, clarity_at(frame, places, self.table.token_px).tolist(), strict=True))
        last, self._last = self._last, now
        self._best = now | self._best
        self.clarity = float(
            np.median([now[t] / self._first[t] for t in now if t in self._first] or [self.clarity])
        )
        clearer = [t for t in now if CLEARER * self._best[t] < now[t] < STILL_RISING * last.get(t, 0)]
        has_gain = phase != "racing" and any(now[t] > MUCH_CLEARER * self._best[t] for t in clearer)
        is_wanted = phase != "looking" and (has_gain or self._may_find_more(seen))
        if len(clearer) <= len(tokens) / 2 and not (is_wanted and frame.at_s >= self._due_at_s):
            return {}
        taken = self._retake(frame, seen, tokens, clearer)
        self._best |= {name: now[name] for name in clearer}
        self._in_vain += len(self.table.tokens) == len(tokens)
        self._due_at_s = frame.at_s + FIRST_WAIT_S * 2 ** min(self._in_vain, MOST_SEARCHES_IN_VAIN)
        return taken

    @property
    def _first_places(self) -> Array:
        return np.array([piece.centre for piece in self.table.tokens.values()])

    def _may_find_more(self, seen: Segmentation) -> bool:
        is_over = len(self.table.tokens) >= FULL_SET or self._in_vain >= MOST_SEARCHES_IN_VAIN
        return not is_over and seen.at(seen.people, self._first_places[None]).mean() <= MOST_HIDDEN

    def _retake(
        self, frame: SteadyFrame, seen: Segmentation, tokens: dict[str, TokenState], clearer: list[str]
    ) -> dict[str, Piece]:
        before = self.table
        if (later := find_table(frame.view(frame.size_px), before.token_set.side)) is None:
            return {}
        pieces = [piece for piece in later.tokens.values() if _is_plain(piece, seen)]
        centres, names = np.array([piece.centre for piece in pieces]).reshape(-1, 2), list(tokens)
        away = distances(centres, [token.place for token in tokens.values()]) / before.token_px
        is_among = distances(centres, self._first_places).min(axis=1) < AMONG * before.token_px
        better, new = dict[str, Piece](), list[Piece]()
        for piece, to_each, may_be_new in zip(pieces, away, is_among, strict=True):
            nearest, next_nearest = np.argsort(to_each)[:2]
            is_alone = to_each[nearest] < SAME_PLACE and to_each[next_nearest] > CLEAR_OF
            if is_alone and names[nearest] in clearer:
                better[names[nearest]] = piece
            elif to_each[nearest] > APART and may_be_new:
                new.append(piece)
        self.table = improved(before, later, better, new, self._known)
        old, now = before.token_set.pictures, self.table.token_set.pictures
        return {
            name: piece
            for name, piece in (self.table.tokens | better).items()
            if now[name] is not old.get(name)
        }


def _is_plain(piece: Piece, seen: Segmentation) -> bool:
    """Nobody's hand is on it, and it is no picture on a card."""
    chances = (seen.people, seen.chances[Label.CARD], seen.chances[Label.TOKEN])
    person, card, token = (seen.at(each, piece.spots()) for each in chances)
    return bool(person.max() < 0.5 and card.mean() < token.mean() and token.mean() > UNLIKELY)
