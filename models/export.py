"""Saves a trained network in the form that the product runs."""

import copy
from pathlib import Path
from tempfile import TemporaryDirectory

import pnnx
import torch
from torch import nn


def export(network: nn.Module, stem: Path, *shapes: tuple[int, ...]) -> None:
    """Writes `stem`.param and `stem`.bin. Each input has a shape: channels, rows and columns."""
    with TemporaryDirectory() as scratch:
        pnnx.export(
            copy.deepcopy(network).to(memory_format=torch.contiguous_format),
            str(Path(scratch, "network.pt")),
            tuple(torch.zeros(1, *shape) for shape in shapes),
            ncnnparam=str(stem.with_suffix(".param")),
            ncnnbin=str(stem.with_suffix(".bin")),
            fp16=False,
        )
