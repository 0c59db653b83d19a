"""Trains the segmenter. This needs PyTorch and pnnx; the product does not."""

import argparse
from collections import defaultdict, deque
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from models.export import export
from models.muon import Muon
from models.segmenter.network import Network, losses
from models.segmenter.scenes import SCENE_PX, Stock, TrainingScene, random_scene
from vision.segmenter import channels

BATCH, NEW_SCENES, KEPT_SCENES = 16, 4, 12_000  # new scenes are painted at each step, and reused later
STOCK, GROW_EVERY, SAVE_EVERY = 120, 16, 500
VECTORS = (channels.TO_TIP, channels.HAND_AXIS, channels.FOREARM, channels.TO_CENTRE)
SHIPPED_SEGMENTER = Path(__file__).parents[2] / "vision" / "segmenter" / "segmenter"


def varied(rng: Generator, scene: TrainingScene) -> tuple[Tensor, Tensor]:
    """Mirrored and transposed at random, under another light."""
    image, answer = scene.image, scene.answer.astype(np.float32)
    mirrorings = rng.random(3) < 0.5
    for axis in np.flatnonzero(mirrorings[:2]).tolist():
        image, answer = np.flip(image, 1 - axis), np.flip(answer, 1 - axis)
        answer[..., [part.start + axis for part in VECTORS]] *= -1
    if mirrorings[2]:
        image, answer = image.swapaxes(0, 1), answer.swapaxes(0, 1)
        for part in VECTORS:
            answer[..., part] = answer[..., part][..., ::-1]
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
    levels = levels * rng.uniform(0.6, 1.3) * rng.normal(1, 0.06, 3) + rng.uniform(-0.04, 0.12)
    lit = cv2.LUT(np.ascontiguousarray(image), (2 * np.clip(levels, 0, 1) - 1).astype(np.float32)[:, None])
    grey = lit.mean(axis=2, keepdims=True)
    return torch.from_numpy(grey + (lit - grey) * rng.uniform(0.5, 1.25)), torch.from_numpy(answer.copy())


def train(steps: int, seed: int, out: Path, start: Path | None, highest_rate: float) -> None:
    torch.manual_seed(seed)
    cv2.setNumThreads(1)
    rng = np.random.default_rng(seed)
    network, stock = Network().to(memory_format=torch.channels_last), Stock(rng, STOCK)
    if start:
        network.load_state_dict(torch.load(start))
    scenes = deque((random_scene(rng, stock) for _ in range(60 * BATCH)), KEPT_SCENES)
    optimiser, totals = Muon(network), defaultdict[str, float](float)
    for step in range(1, steps + 1):
        if step % GROW_EVERY == 0:
            stock.grow()
        scenes.extend(random_scene(rng, stock) for _ in range(NEW_SCENES))
        batch = [varied(rng, scenes[index]) for index in rng.integers(len(scenes), size=BATCH)]
        images, answers = (torch.stack(each) for each in zip(*batch, strict=True))
        parts = losses(network(images.permute(0, 3, 1, 2)).permute(0, 2, 3, 1), answers)
        torch.stack(list(parts.values())).nan_to_num().sum().backward()
        optimiser.step(rate=min(step / 100, highest_rate * (1 - step / steps) + 0.005))
        for name, value in parts.items():
            totals[name] += value.item() / SAVE_EVERY
        if step % SAVE_EVERY == 0 or step == steps:
            print(step, *(f"{name} {totals.pop(name):.3f}" for name in parts), flush=True)
            export(network, out, (3, SCENE_PX, SCENE_PX))
            torch.save(network.state_dict(), out.with_suffix(".pt"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=SHIPPED_SEGMENTER, help="without an extension")
    parser.add_argument("--start", type=Path, help="the .pt file of an earlier run, to carry on from")
    parser.add_argument("--rate", type=float, default=0.8, help="the highest learning rate, from 0 to 1")
    arguments = parser.parse_args()
    train(arguments.steps, arguments.seed, arguments.out, arguments.start, arguments.rate)
