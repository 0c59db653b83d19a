"""Trains the contact network from nothing. Run it again to resume. It needs PyTorch and ONNX."""

import argparse
import copy
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from models.contacts.examples import Example, examples_of, races_among
from models.contacts.network import FEATURES, Network, losses
from models.contacts.ranges import TRAINING
from models.contacts.scenes import Scene, scenes_in
from models.muon import Muon
from vision.perceive import contact_view as view

SHIPPED = Path(__file__).parents[2] / "vision" / "perceive"
SCENES = 24_000
STEPS = 14_000
BATCH = 14  # views, each of a whole window
WARM_UP_STEPS = 100
SAVE_EVERY = 250
HIGHEST_RATE = 0.4


def random_batch(scenes: Sequence[Scene], step: int) -> tuple[Tensor, ...]:
    """Views, steps, answers, weights, masks, and the matrix that turns leads into each race's log odds."""
    examples: list[Example] = []
    races, rng = [], np.random.default_rng(step)
    while len(examples) < BATCH:
        new = examples_of(rng, scenes[int(rng.integers(len(scenes)))])[: BATCH - len(examples)]
        for first, second, span in races_among(new):
            races.append(np.zeros((BATCH, view.WINDOW_FRAMES), np.float32))
            races[-1][len(examples) + first] = span / span.sum()
            races[-1][len(examples) + second] = -races[-1][len(examples) + first]
        examples += new
    parts = (
        [each.views for each in examples],
        [np.diff(each.times_s) / view.USUAL_STEP_S for each in examples],
        [each.answers for each in examples],
        [each.weights for each in examples],
        [each.masks for each in examples],
        np.array(races, np.float32).reshape(-1, BATCH * view.WINDOW_FRAMES),
    )
    return tuple(torch.from_numpy(np.array(part)) for part in parts)


def export(network: Network, folder: Path) -> None:
    """In two parts, so that each frame is encoded once however many windows it is read in."""
    network = copy.deepcopy(network).eval()
    crop = torch.zeros(1, 3, *view.VIEW_SIZE_PX[::-1])
    window = torch.zeros(1, FEATURES + 2, 1, view.WINDOW_FRAMES)
    for part, name, inputs in (
        (network.encoder, "contact_encoder.onnx", {"now": crop, "before": crop.clone()}),
        (network.reader, "contact_reader.onnx", {"window": window}),
    ):
        torch.onnx.export(part, tuple(inputs.values()), folder / name, input_names=list(inputs), dynamo=False)


def train(work: Path, out: Path, steps: int) -> None:
    scenes = scenes_in(work, TRAINING, SCENES)
    checkpoint = work / "checkpoint.pt"
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    network = Network().to(memory_format=torch.channels_last)
    optimiser, done = Muon(network), 0
    if checkpoint.exists():
        network, optimiser, done = torch.load(checkpoint, weights_only=False)
    totals = defaultdict[str, float](float)
    # A second process cuts the batches. Each has its step as its seed, so a resumed run gets the same ones.
    left = range(done + 1, steps + 1)
    batches = DataLoader(left, batch_size=None, num_workers=1, collate_fn=partial(random_batch, scenes))
    for step, (views, frame_steps, *answers) in zip(left, batches, strict=True):
        parts = losses(network(views.float(), frame_steps.float()), *answers)
        torch.stack(list(parts.values())).sum().backward()
        optimiser.step(rate=HIGHEST_RATE * min(step / WARM_UP_STEPS, 1 - step / steps) + 0.003)
        for name, value in parts.items():
            totals[name] += value.item() / SAVE_EVERY
        if step % SAVE_EVERY == 0 or step == steps:
            print(step, *(f"{name} {totals.pop(name):.3f}" for name in parts), flush=True)
            torch.save((network, optimiser, step), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            export(network, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work", type=Path, default=Path("moose-training"), help="for scenes and checkpoints"
    )
    parser.add_argument("--out", type=Path, default=SHIPPED, help="the folder for the weights")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    train(arguments.work, arguments.out, arguments.steps)
