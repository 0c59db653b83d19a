"""Trains the contact network from nothing. Run it again to resume. It needs PyTorch and pnnx."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from models.contacts.examples import Example, examples_of, races_among
from models.contacts.network import FEATURES, CloseReader, Network
from models.contacts.piles import Pile, close_example
from models.contacts.ranges import TRAINING
from models.contacts.scenes import Scene
from models.contacts.store import PILES, SCENES
from models.export import export
from models.muon import Muon
from vision.perceive import contact_view as view

Batch = tuple[Tensor, ...]

SHIPPED = Path(__file__).parents[2] / "vision" / "perceive"
SCENE_COUNT, STEPS = 24_000, 14_000
BATCH = 14  # views, each of a whole window
PILE_COUNT, CLOSE_STEPS = 48_000, 10_000
CLOSE_BATCH = 96
WARM_UP_STEPS = 100
SAVE_EVERY = 250
HIGHEST_RATE = 0.4


def random_batch(scenes: Sequence[Scene], step: int) -> Batch:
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


def close_batch(piles: Sequence[Pile], step: int) -> Batch:
    rng = np.random.default_rng(step)
    examples = [close_example(rng, piles[n]) for n in rng.integers(len(piles), size=CLOSE_BATCH)]
    parts = (
        [view.close_input(each.crop, *each.pointings) for each in examples],
        [each.is_left_first for each in examples],
        [each.masks for each in examples],
    )
    views, *answers = (torch.from_numpy(np.array(part, np.float32)) for part in parts)
    return views.contiguous(memory_format=torch.channels_last), *answers


def fitted(network: nn.Module, batch_at: Callable[[int], Batch], steps: int, checkpoint: Path) -> nn.Module:
    network = network.to(memory_format=torch.channels_last)
    optimiser, done = Muon(network), 0
    if checkpoint.exists():
        network, optimiser, done = torch.load(checkpoint, weights_only=False)
    totals = defaultdict[str, float](float)
    # A second process cuts the batches. Each has its step as its seed, so a resumed run gets the same ones.
    left = range(done + 1, steps + 1)
    batches = DataLoader(left, batch_size=None, num_workers=1, collate_fn=batch_at)
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()  # without it, half precision is the slower
    for step, batch in zip(left, batches, strict=True):
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            parts = network.losses(*batch)
        torch.stack(list(parts.values())).sum().backward()
        optimiser.step(rate=HIGHEST_RATE * min(step / WARM_UP_STEPS, 1 - step / steps) + 0.003)
        for name, value in parts.items():
            totals[name] += value.item() / SAVE_EVERY
        if step % SAVE_EVERY == 0 or step == steps:
            print(checkpoint.stem, step, *(f"{name} {totals.pop(name):.3f}" for name in parts), flush=True)
            torch.save((network, optimiser, step), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    return network


def train_windows(work: Path, out: Path) -> None:
    """It is exported in two parts, so that each frame is encoded once however many windows it is read in."""
    batch_at = partial(random_batch, SCENES.load(work, TRAINING, SCENE_COUNT))
    network = fitted(Network(), batch_at, STEPS, work / "windows.pt")
    crop = (3, *view.VIEW_SIZE_PX[::-1])
    export(network.encoder, out / "contact_encoder", crop, crop)
    export(network.reader, out / "contact_reader", (FEATURES + 2, 1, view.WINDOW_FRAMES))


def train_close_reader(work: Path, out: Path) -> None:
    batch_at = partial(close_batch, PILES.load(work, TRAINING, PILE_COUNT))
    network = fitted(CloseReader(), batch_at, CLOSE_STEPS, work / "close.pt")
    export(network, out / "contact_close_reader", (4, *view.CLOSE_SIZE_PX[::-1]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work", type=Path, default=Path("moose-training"), help="for scenes and checkpoints"
    )
    parser.add_argument("--out", type=Path, default=SHIPPED, help="the folder for the weights")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    for train in (train_windows, train_close_reader):
        torch.manual_seed(0)
        train(arguments.work, arguments.out)
