"""Where things go in the page's charts and on its pictures. The templates do the drawing."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from referee.record.events import Place
from referee.rules.outcome import Outcome, RuledRound
from referee.seats import HOURS

# Numbers stay readable when a phone shows the whole picture.
BADGE_SHARE_OF_WIDTH = 0.021
# Equal scores would hide one another's lines.
LINE_SPREAD = 3.0
MOST_TICKS = 10

Box = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.0
        return round(self.start + share * (self.end - self.start), 1)

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high

    def ticks(self, least_step: int = 1, most: int = MOST_TICKS) -> range:
        """Round numbers, 1, 2 or 5 times a power of ten apart."""
        rough = max(least_step, (self.high - self.low) / most)
        power: int = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


def polyline(points: Iterable[Place]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


@dataclass(frozen=True)
class ScoreLine:
    player: str
    points: str
    end: Place


@dataclass(frozen=True)
class ScoreChart:
    x: Scale
    y: Scale
    lines: tuple[ScoreLine, ...]


def score_chart(outcome: Outcome, left: float, top: float, right: float, bottom: float) -> ScoreChart:
    # By place in the game. Of several missed rounds in one place, the last gives the score.
    history: dict[float, Mapping[str, int]] = {0: dict.fromkeys(outcome.players, 0)}
    history |= {each.number: each.scores for each in outcome.story}
    end = max(history)
    history[end] = outcome.scores  # with any catching up after the last round
    highest = max([outcome.game.target, *(score for scores in history.values() for score in scores.values())])
    disc = 22
    most_level = max(Counter(outcome.scores.values()).values(), default=1)
    x = Scale(0, max(1, end), left, right - disc * min(most_level, 8))
    y = Scale(0, highest, bottom, top)
    lines, level = [], Counter[int]()
    for seat, player in enumerate(outcome.players):
        nudge = LINE_SPREAD * (seat - (len(outcome.players) - 1) / 2) * min(1, 4 / len(outcome.players))
        points = polyline((x(n), y(scores[player]) + nudge) for n, scores in history.items())
        score = outcome.scores[player]
        lines.append(ScoreLine(player, points, (x(end) + disc * (level[score] + 0.5), y(score))))
        level[score] += 1
    return ScoreChart(x, y, tuple(lines))


@dataclass(frozen=True)
class Badge:
    """A press's number, set off from its place so that it covers neither the fingers nor another number."""

    number: int
    player: str
    void: bool
    place: Place
    centre: Place
    radius_px: float


def badges(outcome: Outcome, ruled: RuledRound, box: Box) -> list[Badge]:
    radius_px = round((box[2] - box[0]) * BADGE_SHARE_OF_WIDTH, 1)
    found = (outcome.places.of_press(judged.press) for judged in ruled.presses)
    places = {number: place for number, place in enumerate(found, 1) if place}
    placed: list[Badge] = []
    for number, place in places.items():
        judged = ruled.presses[number - 1]
        taken = [*places.values(), *(badge.centre for badge in placed)]
        clock = outcome.seats.get(judged.press.player, 0)
        centre = _free_spot(place, clock, radius_px, taken, box)
        placed.append(Badge(number, judged.press.player, judged.void is not None, place, centre, radius_px))
    return placed


def _free_spot(place: Place, clock: float, radius_px: float, taken: Sequence[Place], box: Box) -> Place:
    def spot(radii: float, turn: float) -> Place:
        dx, dy = clock_step(clock + turn)
        x = min(max(place[0] + dx * radii * radius_px, box[0] + radius_px), box[2] - radius_px)
        y = min(max(place[1] + dy * radii * radius_px, box[1] + radius_px), box[3] - radius_px)
        return round(x, 1), round(y, 1)

    spots = [spot(radii, turn) for radii in (2.6, 4.4) for turn in (0, 1.5, -1.5, 3, -3, 4.5, -4.5, 6)]
    free = (s for s in spots if all(math.dist(s, other) > 2.1 * radius_px for other in taken))
    return next(free, spots[0])


def clock_step(clock: float) -> Place:
    angle = math.tau * clock / HOURS
    return math.sin(angle), -math.cos(angle)
