"""Proposes hands whose own outline does not show: each lies between a token and somebody's shoulder."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from vision.kinds import Array, Mask
from vision.play.silhouettes import INSIDE, MOVING, NEW, OPEN, Candidate, Pose, Silhouettes
from vision.play.stage import Stage

# In hand lengths: back from the fingertips, and to one side.
FOREARM = np.array([(back, side) for back in np.arange(1.0, 2.5, 0.2) for side in (-0.09, 0, 0.09)])
SAME_HAND = 0.3
MIN_FINGERS, MIN_FOREARM = 0.5, 0.6  # of them, no known arm explains this much
MAX_BARE = 0.2


def hidden_hands(
    stage: Stage, silhouettes: Silhouettes, known: Sequence[Pose], where: Mask
) -> Iterator[Candidate]:
    for pose in _defending(stage, where):
        if stage.seats.depth_px(pose.wrist) < 0:
            yield from _if_covered(pose, INSIDE[2:], MIN_FINGERS, silhouettes, known)
    for pose in _contesting(stage, known):
        if stage.seats.depth_px(pose.points(FOREARM[9])) > 0:
            yield from _if_covered(pose, FOREARM, MIN_FOREARM, silhouettes, known)


def _defending(stage: Stage, where: Mask) -> Iterator[Pose]:
    """Of a hand on its own player's token, often only the fingers are in the picture."""
    for token, seat in stage.places.fronts.holders.items():
        place = stage.places.lying.get(token)
        if place is not None and stage.scene.share(where, place, 0.2):
            yield from _reaching(stage, place, stage.seats.clocks[seat])


def _contesting(stage: Stage, known: Sequence[Pose]) -> Iterator[Pose]:
    """Of a hand under its rivals', only the forearm may show."""
    for place in stage.places.lying.values():
        if any(math.dist(place, pose.tip) < 0.6 * stage.scales.token_px for pose in known):
            for clock in stage.seats.clocks:
                yield from _reaching(stage, place, clock)


def _reaching(stage: Stage, place: Array, clock: float) -> Iterator[Pose]:
    hand_px = stage.hands.hand_px
    for shoulder in stage.seats.shoulders(clock, hand_px):
        yield Pose(place, place + (shoulder - place) * hand_px / math.dist(shoulder, place))


def _if_covered(
    pose: Pose, shown: Array, least_new: float, silhouettes: Silhouettes, known: Sequence[Pose]
) -> Iterator[Candidate]:
    new = silhouettes.share(pose.points(shown), NEW)
    if new < least_new or any(pose.resembles(other, SAME_HAND) for other in known):
        return
    if silhouettes.share(pose.points(np.vstack([INSIDE[2:], shown])), OPEN, MOVING) < MAX_BARE:
        yield Candidate(pose, new, clear=1.0, is_hidden=True)
