"""Keeps what has been drawn on disk, so that it is drawn only once."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from models.contacts.piles import random_pile
from models.contacts.ranges import Ranges
from models.contacts.scenes import random_scene
from models.contacts.stock import Stock

Drawn = TypeVar("Drawn")


@dataclass(frozen=True)
class Store(Generic[Drawn]):
    name: str
    draw: Callable[[Generator, Ranges, Stock], Drawn]
    in_a_file: int  # they share one stock
    is_close: bool

    def load(self, folder: Path, ranges: Ranges, count: int) -> list[Drawn]:
        """Draws those that the folder does not have yet, on all cores."""
        seeds = range(ranges.first_seed, ranges.first_seed + -(-count // self.in_a_file))
        paths = {seed: folder / f"{self.name}-{seed}.pickle" for seed in seeds}
        folder.mkdir(parents=True, exist_ok=True)
        missing = ((seed, path) for seed, path in paths.items() if not path.exists())
        Parallel(-1)(delayed(self._write)(path, ranges, seed) for seed, path in missing)
        return [each for path in paths.values() for each in pickle.loads(path.read_bytes())][:count]

    def _write(self, path: Path, ranges: Ranges, seed: int) -> None:
        cv2.setNumThreads(1)
        rng = np.random.default_rng(seed)
        stock, part = Stock(rng, self.is_close), path.with_suffix(".part")
        part.write_bytes(pickle.dumps([self.draw(rng, ranges, stock) for _ in range(self.in_a_file)]))
        part.replace(path)


SCENES = Store("scenes", random_scene, 500, is_close=False)
PILES = Store("piles", random_pile, 2000, is_close=True)
