"""The simulator, which a wheel carries inside this package and a checkout keeps beside it."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def sample_module(name: str) -> ModuleType:
    package = "referee._samples" if find_spec("referee._samples") else "samples"
    return import_module(f"{package}.{name}")
