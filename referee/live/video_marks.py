"""What the page draws on a round's video and on its timeline, in the record's own times and places."""

from dataclasses import dataclass

from referee.live.store import GameSnapshot
from referee.record.events import Hand, Place
from referee.replay.layout import Badge, badges
from referee.replay.markup import colour_classes
from referee.rules.outcome import Call, RuledRound


@dataclass(frozen=True)
class VideoMarks:
    size_px: tuple[int, int]
    token_px: float
    places: dict[str, Place]  # of each token as the card showed, the card's own first
    badges: list[Badge]
    decided: list[tuple[Call, float]]  # each call, with the time from which it is shown
    closed_at_s: float
    free_hands: dict[str, Hand]
    colours: dict[str, str]


def video_marks(game: GameSnapshot, ruled: RuledRound) -> VideoMarks | None:
    """None for a record without pictures, which has no video either."""
    if game.table is None:
        return None
    outcome, valid = game.outcome, [judged.press for judged in ruled.presses if judged.void is None]
    closed_at_s = max([ruled.closed_at_s or ruled.shown_at_s, *(press.at_s for press in valid)])
    tokens = dict.fromkeys((*ruled.card, *outcome.game.tokens))
    spent = {(press.player, press.hand) for press in valid}
    return VideoMarks(
        size_px=game.table.size_px,
        token_px=game.table.token_px,
        places={token: at for token in tokens if (at := outcome.places.at(token, ruled.shown_at_s))},
        badges=badges(outcome, ruled, (0, 0, *game.table.size_px)),
        decided=[
            (c, min((p.at_s for p in valid if p.token == c.token), default=closed_at_s)) for c in ruled.calls
        ],
        closed_at_s=closed_at_s,
        free_hands={player: "left" if (player, "right") in spent else "right" for player in outcome.players},
        colours=colour_classes(outcome.players),
    )
