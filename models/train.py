"""Trains the press classifier: python -m models.train"""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from models.examples import Example, varied
from models.games import examples_from
from models.renders import Sighting, sightings
from samples.kinds import Surface
from vision.kinds import UnusableInput
from vision.press_form import PressModel, features

SHIPPED_PRESS_MODEL = Path(__file__).parents[1] / "vision" / "press_form.json"
TRAINING_TABLES: tuple[Surface, ...] = ("cloth", "wood")
TEST_TABLES: tuple[Surface, ...] = ("checked",)
MOST_PEOPLE = 5000  # for each seed; those for testing are numbered from here, so that none is trained on
COPIES = 30  # variations of each sighted hand
HIDDEN = (32, 16)
WEIGHT_DECAY = 0.02  # keeps the network unsure between the poses that it has seen
EPOCHS = 40


def fit(examples: Sequence[Example], seed: int) -> PressModel:
    network = MLPClassifier(
        HIDDEN, alpha=WEIGHT_DECAY, learning_rate_init=0.002, max_iter=EPOCHS, random_state=seed
    )
    values = np.array([each.features for each in examples])
    mean, spread = values.mean(axis=0), values.std(axis=0)
    # One thread, so that sums come out the same on any number of cores.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((values - mean) / spread, [each.is_fair for each in examples])
    (weights, biases), *later = zip(network.coefs_, network.intercepts_, strict=True)
    # The scaling is folded into the first layer, so that the file holds layers alone.
    return PressModel(((weights / spread[:, None], biases - (mean / spread) @ weights), *later))


def report(model: PressModel, unseen: Sequence[Sighting]) -> str:
    """The table of the model card."""
    poses = Counter(each.pose for each in unseen)
    voided = Counter(each.pose for each in unseen if model.is_bad_form(features(each.landmarks)))
    rows = (f"| {pose} | {count} | {voided[pose]} |\n" for pose, count in poses.items())
    return "| pose | hands | bad form |\n| --- | --- | --- |\n" + "".join(rows)


def train(
    game: Annotated[
        list[Path] | None, typer.Option(help="A corrected game's folder or record. May be repeated.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="For the weights; by default, the shipped file.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=100_000)] = 0,
    people: Annotated[int, typer.Option(min=4, max=MOST_PEOPLE, help="Simulated people to train on.")] = 100,
) -> None:
    """Train on simulated hands and any games given, then test on other hands over another table."""
    games = game or []
    _check_out(out, games)
    own = [example for each in games for example in examples_from(each)]
    if games and not own:
        raise UnusableInput(
            "These games have no press with landmarks. Give games that were judged from video."
        )
    typer.echo(f"Drawing the hands of {people} people. This takes a few minutes.", err=True)
    first = seed * 2 * MOST_PEOPLE
    seen = sightings(range(first, first + people), TRAINING_TABLES)
    model = fit([*varied(seen, COPIES, np.random.default_rng(seed)), *own], seed)
    (out or SHIPPED_PRESS_MODEL).write_text(model.to_json(), encoding="utf-8")
    unseen = list(sightings(range(first + MOST_PEOPLE, first + MOST_PEOPLE + people // 4), TEST_TABLES))
    typer.echo(report(PressModel.load(out or SHIPPED_PRESS_MODEL), unseen))


def _check_out(out: Path | None, games: Sequence[Path]) -> None:
    """Before the minutes of training, not after."""
    if out is None:
        if games:
            raise UnusableInput("Your own games make a model of your own. Name its file with --out.")
    elif not out.parent.is_dir():
        raise UnusableInput(f"The folder {out.parent} does not exist. Make it, or change --out.")
    elif out.exists():
        try:
            PressModel.load(out)
        except UnusableInput:
            raise UnusableInput(f"{out} is not a press model that may be replaced. Change --out.") from None


if __name__ == "__main__":
    try:
        typer.run(train)
    except UnusableInput as error:
        typer.echo(error, err=True)
        raise SystemExit(2) from None
