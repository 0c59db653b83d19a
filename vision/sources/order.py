"""The order in which the files of one recording were filmed.

A wrong order spoils a game, so the given one stands unless the pictures at the joins speak against it.
Names and times are never enough, since a copy may have got new ones.
"""

import math
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, pairwise, permutations
from pathlib import Path

import cv2
import numpy as np

from vision.frames import Sound
from vision.kinds import Array, Image
from vision.sources.opening import open_file
from vision.sources.video import SHORT_BY_S, Video

END_FRAMES = 4  # enough to show movement, also where each frame is stored twice
CHANGED_GREY = 20  # a pixel that differs by more has changed; noise and compression stay below it
STILL_SHARE = 0.008  # of the pixels may change across a cut in a still scene; a round of play changes more
SPEED_UP = 5  # a cut may change this many times the pixels that the frames on its calmer side do
MAX_MOVING_SHARE = 0.05  # as in the middle of a lively race
BARE_DETAIL = 0.6  # a picture with less of the others' detail shows a table with no game on it
TIME_SLACK_S = 2.0  # files state their times in whole seconds
GOPRO_NAME = re.compile(r"^(g[hx])(\d\d)(\d{4})")  # the chapter comes before the recording's number

Order = tuple[int, ...]  # of places in the given list


@dataclass(frozen=True)
class FileOrder:
    paths: list[Path]
    suspected: list[Path] | None = None  # an order with signs in its favour, but too few to follow it


@dataclass(frozen=True)
class _Edge:
    """A file's first or last picture."""

    picture: Image
    moving_share: float  # of its pixels change from one frame to the next there
    detail: float


@dataclass(frozen=True)
class _Part:
    first: _Edge | None
    last: _Edge | None  # none in a file that is cut off
    made_at_s: float | None
    duration_s: float


def filming_order(paths: Sequence[Path]) -> FileOrder:
    if len(paths) < 2:
        return FileOrder(list(paths))
    parts = [_read(path) for path in paths]
    order, is_sure = _likeliest(_jumps(parts), _by_time(parts), _by_number(paths))
    ordered = [paths[place] for place in order]
    return FileOrder(ordered) if is_sure else FileOrder(list(paths), ordered)


def _likeliest(jumps: Array, by_time: Order | None, by_number: Order | None) -> tuple[Order, bool]:
    """An order, and whether to follow it."""

    def breaks(order: Order) -> int:
        return sum(jumps[join] > 1 for join in pairwise(order))

    def roughness(order: Order) -> float:
        return float(sum(jumps[join] for join in pairwise(order)))

    given = tuple(range(len(jumps)))
    if not breaks(given):
        return given, True
    by_picture = _smoothest(jumps)
    rivals = filter(None, (by_time, by_number, None if breaks(by_picture) else by_picture))
    if (best := min((given, *rivals), key=breaks)) != given:
        return best, by_time != given
    # Filming was stopped between the files, and the table changed little meanwhile.
    if by_time and by_number != given and 2 * roughness(by_time) < roughness(given):
        return by_time, True
    stated = by_time or by_number or given
    return stated, stated == given


def _jumps(parts: Sequence[_Part]) -> Array:
    """How much the picture jumps from each file's end to each other's start. Up to 1, it runs on unbroken."""
    edges = [edge for part in parts for edge in (part.first, part.last) if edge]
    # A bare table looks the same before a game and after it, so it proves nothing.
    least_detail = BARE_DETAIL * max((edge.detail for edge in edges), default=0)
    jumps = np.full((len(parts), len(parts)), math.inf)
    for before, after in permutations(range(len(parts)), 2):
        last, first = parts[before].last, parts[after].first
        if last and first and last.detail > least_detail:
            moving = SPEED_UP * min(last.moving_share, first.moving_share)
            usual = STILL_SHARE + min(moving, MAX_MOVING_SHARE)
            jumps[before, after] = _changed_share(last.picture, first.picture) / usual
    return jumps


def _smoothest(jumps: Array) -> Order:
    """Chains the files together, making the smallest jumps first."""
    chains: dict[int, Order] = {place: (place,) for place in range(len(jumps))}  # by their last file
    for before, after in sorted(permutations(chains, 2), key=lambda join: jumps[join]):
        end = next((end for end, chain in chains.items() if chain[0] == after), None)
        if before in chains and end is not None and end != before:
            chains[end] = chains.pop(before) + chains[end]
    return next(iter(chains.values()))


def _by_time(parts: Sequence[_Part]) -> Order | None:
    """Files that were made closer together than they last have the times of an export, not of filming."""
    times_s = {place: part.made_at_s for place, part in enumerate(parts) if part.made_at_s is not None}
    order = tuple(sorted(times_s, key=times_s.__getitem__))
    # Some cameras state the start of a file, and others its end.
    are_apart = all(
        times_s[after] - times_s[before]
        > max(0, min(parts[before].duration_s, parts[after].duration_s) - TIME_SLACK_S)
        for before, after in pairwise(order)
    )
    return order if len(order) == len(parts) and are_apart else None


def _by_number(paths: Sequence[Path]) -> Order | None:
    """For names that differ only in their numbers."""
    names = [GOPRO_NAME.sub(r"\1\3-\2", path.stem.lower()) for path in paths]
    numbers = [tuple(map(int, re.findall(r"\d+", name))) for name in names]
    is_series = len({re.sub(r"\d+", "0", name) for name in names}) == 1 and len(set(numbers)) == len(paths)
    return tuple(sorted(range(len(paths)), key=numbers.__getitem__)) if is_series else None


def _read(path: Path) -> _Part:
    with Video(path) as video:
        duration_s = video.duration_s or 0.0
        head = list(islice((item.thumbnail for item in video if not isinstance(item, Sound)), END_FRAMES))
    with Video(path, max(0.0, duration_s - SHORT_BY_S)) as video:
        tail = deque((item.thumbnail for item in video if not isinstance(item, Sound)), END_FRAMES)
    return _Part(_edge(head), _edge(list(reversed(tail))), _made_at_s(path), duration_s)


def _edge(pictures: Sequence[Image]) -> _Edge | None:
    """The outermost picture comes first."""
    if not pictures:
        return None
    moving_share = max((_changed_share(*pair) for pair in pairwise(pictures)), default=0.0)
    return _Edge(pictures[0], moving_share, float(np.abs(cv2.Laplacian(pictures[0], cv2.CV_32F)).mean()))


def _changed_share(one: Image, other: Image) -> float:
    return float(np.count_nonzero(cv2.absdiff(one, other) > CHANGED_GREY) / one.size)


def _made_at_s(path: Path) -> float | None:
    with open_file(path) as container, suppress(KeyError, ValueError):
        made = datetime.fromisoformat(container.metadata["creation_time"])
        return made.replace(tzinfo=made.tzinfo or UTC).timestamp()
    return None
