"""What is drawn on a round's video, and which hand a press that is added there would be made with."""

from dataclasses import dataclass

from referee.live.store import GameSnapshot
from referee.record.events import FalseStart, Hand, Place
from referee.replay.layout import Badge, badges
from referee.replay.markup import colour_classes
from referee.rules.outcome import Call, Flag, RuledRound

HANDS: tuple[Hand, ...] = ("right", "left")


@dataclass(frozen=True)
class VideoMarks:
    size_px: tuple[int, int]
    token_px: float
    places: dict[str, Place]  # of each token as the card showed, the card's own first
    badges: list[Badge]
    decided: list[tuple[Call, float]]  # each call, with the time from which it is shown
    closed_at_s: float
    free_hands: dict[str, Hand | None]
    colours: dict[str, str]


def video_marks(game: GameSnapshot, ruled: RuledRound) -> VideoMarks | None:
    """None for a record without pictures, which has no video either."""
    if game.table is None:
        return None
    outcome, valid = game.outcome, [judged.press for judged in ruled.presses if judged.void is None]
    closed_at_s = max([ruled.closed_at_s or ruled.shown_at_s, *(press.at_s for press in valid)])
    tokens = dict.fromkeys((*ruled.card, *outcome.game.tokens))
    return VideoMarks(
        size_px=game.table.size_px,
        token_px=game.table.token_px,
        places={token: at for token in tokens if (at := outcome.places.at(token, ruled.shown_at_s))},
        badges=badges(outcome, ruled, (0, 0, *game.table.size_px)),
        decided=[(call, call.presses[0].at_s if call.presses else closed_at_s) for call in ruled.calls],
        closed_at_s=closed_at_s,
        free_hands={player: _free_hand(game, ruled, player, closed_at_s) for player in outcome.players},
        colours=colour_classes(outcome.players),
    )


def _free_hand(game: GameSnapshot, ruled: RuledRound, player: str, closed_at_s: float) -> Hand | None:
    """A hand whose press would count. One that has not pressed at all comes first, since it cannot lift."""
    own = [judged for judged in ruled.presses if judged.press.player == player]
    spent = {judged.press.hand for judged in own if judged.void is None}
    if game.outcome.game.strict and Flag("false_start", player) in ruled.flags:
        starts = (line for line in game.record.events if isinstance(line, FalseStart))
        of_round = (start for start in starts if ruled.shown_at_s <= start.at_s <= closed_at_s)
        spent |= {start.hand for start in of_round if start.player == game.outcome.recorded_as[player]}
    used = {judged.press.hand for judged in own}
    return min((hand for hand in HANDS if hand not in spent), key=used.__contains__, default=None)
