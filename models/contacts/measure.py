"""Scores the shipped contact network on close-ups that training never sees, as the product reads it."""

import argparse
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.special import expit
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression

from models.contacts.examples import Example, examples_of, races_among
from models.contacts.filming import SCENE_TOKEN_PX
from models.contacts.ranges import CALIBRATION, UNSEEN, scatter
from models.contacts.scenes import Scene, TrueHand
from models.contacts.store import SCENES
from samples.kinds import Array
from vision.landings import TAIL_DEGREES, Landing
from vision.perceive import contact_network
from vision.perceive.contact_network import ORDER_WEIGHTS, ContactNetwork, Reading, order_cues
from vision.perceive.rivalries import Race
from vision.states import Contact
from vision.steady import SteadyFrame

SETS = {"calibration": CALIBRATION, "unseen": UNSEEN}
SCENE_COUNT = 1000
CLOSE_S = 0.033
COVERAGE = 0.98
ORDER_BINS = (0.5, 0.7, 0.9, 0.97, 1.0)
CONTACT_BINS = (0.0, 0.1, 0.5, 0.9, 1.0)
_DECIDED_S = 0.15  # a landing must lie so far within a scene to count


@dataclass
class Answers:
    contacts: list[tuple[float, bool]] = field(default_factory=list)  # the chance, and the truth
    landings: list[tuple[float, float]] = field(default_factory=list)  # the error, and its sigma
    races: list[tuple[float, ...]] = field(default_factory=list)  # the gap, and the cues for the true order


def answers_on(scenes: list[Scene], network: ContactNetwork) -> Answers:
    answers, rng = Answers(), np.random.default_rng(0)
    for scene in scenes:
        examples = examples_of(rng, scene)
        readings = [_read(example, network) for example in examples]
        touches = [reading.touch() for reading in readings]
        lands_s = [example.hand.lands_s if example.hand else np.inf for example in examples]
        is_within = [
            scene.times_s[1] + _DECIDED_S < at_s < scene.times_s[-1] - _DECIDED_S for at_s in lands_s
        ]
        for (chance, landing, _), at_s, lands in zip(touches, lands_s, is_within, strict=True):
            answers.contacts += [(chance, lands)] if lands or at_s > scene.times_s[-1] else []
            answers.landings += [(landing.at_s - at_s, landing.sigma_s)] if lands and chance > 0.5 else []
        for first, second, _ in races_among(examples):
            if is_within[first] and is_within[second] and min(touches[first][0], touches[second][0]) > 0.5:
                one, other = (
                    _contact(rng, scene, examples[n].hand, *touches[n][:2]) for n in (first, second)
                )
                frames = list(map(SteadyFrame.of_picture, scene.times_s, scene.frames()))
                under = Race(SCENE_TOKEN_PX, network).under_odds(one, other, frames)
                cues = order_cues((readings[first], readings[second]), (one, other), under)
                answers.races.append((lands_s[second] - lands_s[first], *cues))
    return answers


def _contact(rng: Generator, scene: Scene, hand: TrueHand | None, chance: float, landing: Landing) -> Contact:
    """With a place and a direction as rough as in a game."""
    assert hand is not None
    pads = np.interp(landing.at_s + 0.15, scene.times_s, hand.pads_px) + scatter(rng, 0.15 * SCENE_TOKEN_PX)
    way = hand.pointing * np.exp(0.1j * rng.standard_t(4))
    pointing, place = (way.real, way.imag), (pads.real, pads.imag)
    return Contact(0, 0, "", pointing, place, chance, landing.at_s, landing.sigma_s, 1, landing.at_s)


def _read(example: Example, network: ContactNetwork) -> Reading:
    steps = zip(example.views[1:], example.views, np.diff(example.times_s), strict=False)
    return Reading(
        example.times_s[1:], network.outputs(np.array([network.features(*each) for each in steps]))
    )


def reliability(chances: Array, truths: Array, edges: tuple[float, ...]) -> str:
    """For each range of chances: how many cases, their mean chance, and how often it came true."""
    rows = []
    for low, high in pairwise(edges):
        if (within := (chances >= low) & ((chances < high) | (high == 1))).any():
            cells = within.sum(), f"{chances[within].mean():.1%}", f"{truths[within].mean():.1%}"
            rows.append(f"| {low:.0%} to {high:.0%} | " + " | ".join(map(str, cells)) + " |")
    return "\n".join(["| chance | cases | said | true |", *rows])


def report(answers: Answers) -> str:
    chances, truths = np.array(answers.contacts).T
    errors_s, sigmas_s = np.array(answers.landings).T
    gaps_s, cues = np.array(answers.races)[:, 0], np.array(answers.races)[:, 1:]
    odds = cues @ ORDER_WEIGHTS
    sigmas = student.ppf((1 + COVERAGE) / 2, TAIL_DEGREES)
    lines = [
        "Contacts:",
        reliability(chances, truths, CONTACT_BINS),
        f"Landings: median error {1000 * np.median(np.abs(errors_s)):.1f} ms; "
        f"{np.mean(np.abs(errors_s) < sigmas * sigmas_s):.1%} within their margin",
        "Orders:",
        reliability(expit(np.abs(odds)), odds > 0, ORDER_BINS),
    ]
    for name, which in (("closer than 33 ms", gaps_s < CLOSE_S), ("others", gaps_s >= CLOSE_S)):
        right, wrong = (int((expit(sign * odds[which]) >= 0.9).sum()) for sign in (1, -1))
        lines.append(f"{which.sum()} {name}: {right} called right, {wrong} wrong")
    scale = (
        contact_network.SIGMA_SCALE * np.quantile(np.abs(errors_s) / sigmas_s.clip(1e-6), COVERAGE) / sigmas
    )
    lines.append(f"The SIGMA_SCALE that would hold {COVERAGE:.0%} of the landings: {scale:.2f}")
    fit = LogisticRegression(fit_intercept=False).fit(np.vstack([cues, -cues]), np.repeat([1, 0], len(cues)))
    lines.append(f"The ORDER_WEIGHTS that fit best: {fit.coef_[0].round(2)}")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--work", type=Path, default=Path("moose-training"), help="where scenes are kept")
    arguments = parser.parse_args()
    print(report(answers_on(SCENES.load(arguments.work, SETS[arguments.set], SCENE_COUNT), ContactNetwork())))
