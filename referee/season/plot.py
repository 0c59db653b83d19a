"""Where the marks of the plot of reaction times go, in per cent of its width and height."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

STEPS_MS = (50, 100, 200, 500, 1000, 2000, 5000)
MOST_STEPS = 4


@dataclass(frozen=True)
class WeekMark:
    monday: date
    reaction_ms: int
    x: float
    y: float


@dataclass(frozen=True)
class WeeklyPlot:
    marks: tuple[WeekMark, ...]  # weeks without a game leave a gap
    levels: dict[int, float]  # the grid's lines: each one's milliseconds, and its y


def weekly_plot(weeks: Mapping[date, float]) -> WeeklyPlot | None:
    if not weeks:
        return None
    times_ms = {monday: round(weeks[monday] * 1000) for monday in sorted(weeks)}
    least, most = min(times_ms.values()), max(times_ms.values())
    step = next((step for step in STEPS_MS if most - least <= MOST_STEPS * step), most)
    low, high = step * math.floor((least - 1) / step), step * math.ceil((most + 1) / step)
    first, days = min(weeks), (max(weeks) - min(weeks)).days

    def y_of(time_ms: int) -> float:
        return round(100 * (high - time_ms) / (high - low), 1)

    marks = (
        WeekMark(monday, time_ms, round(100 * (monday - first).days / days, 1) if days else 50, y_of(time_ms))
        for monday, time_ms in times_ms.items()
    )
    return WeeklyPlot(tuple(marks), {level: y_of(level) for level in range(low, high + 1, step)})
