"""Recognising a set whose tokens were named in an earlier game."""

from contextlib import suppress

from referee.assignment import best_pairs
from referee.named_sets import remembered
from referee.record.names import is_unnamed
from vision.kinds import UnusableInput
from vision.table import TokenSet
from vision.table.recogniser import SAME_PICTURE, SURELY_SAME, Gallery

SAME_SET = 0.5  # with a smaller share of sure matches, it is another set that has some pictures in common


def known_names(tokens: TokenSet) -> dict[str, str]:
    """From the newest set that is this one. Tokens that --set has named keep those names."""
    for path, names in remembered():
        with suppress(UnusableInput):
            if same := _same_tokens(tokens, TokenSet.load(path)):
                free = {token: names[known] for token, known in same.items() if known in names}
                return {t: name for t, name in free.items() if is_unnamed(t) and name not in tokens.pictures}
    return {}


def _same_tokens(tokens: TokenSet, known: TokenSet) -> dict[str, str]:
    pictures = Gallery(list(tokens.pictures.values()), by_shape=tokens.side != known.side)
    costs = {
        (tokens.ids[match.picture], known.ids[match.template]): -match.score
        for match in pictures.matches(known.gallery(tokens.side), each=2)
    }
    same = best_pairs(costs, -SAME_PICTURE)
    sure = sum(-costs[pair] > SURELY_SAME for pair in same.items())
    return same if sure >= SAME_SET * min(len(tokens.ids), len(known.ids)) else {}
