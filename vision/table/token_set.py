"""The pictures of a set of tokens, each under its id."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vision.kinds import Side
from vision.table import set_file
from vision.table.pictures import Picture
from vision.table.recogniser import Gallery


@dataclass(frozen=True, eq=False)
class TokenSet:
    pictures: dict[str, Picture]
    jpegs: dict[str, bytes]  # for people to look at
    side: Side
    moose: str

    @classmethod
    def load(cls, path: Path) -> "TokenSet":
        return cls(*set_file.read(path))

    def save(self, path: Path) -> None:
        set_file.write(set_file.Contents(self.pictures, self.jpegs, self.side, self.moose), path)

    def renamed(self, names: Mapping[str, str]) -> "TokenSet":
        """With new names for some ids. The caller sees to it that no two tokens end up with the same."""
        pictures = {names.get(token, token): picture for token, picture in self.pictures.items()}
        jpegs = {names.get(token, token): jpeg for token, jpeg in self.jpegs.items()}
        return TokenSet(pictures, jpegs, self.side, names.get(self.moose, self.moose))

    @property
    def ids(self) -> list[str]:
        return list(self.pictures)

    def gallery(self, for_side: Side) -> Gallery:
        """The pictures, ready to be compared with pictures of that side."""
        return self._by_print if for_side == self.side else self._by_shape

    @cached_property
    def _by_print(self) -> Gallery:
        return Gallery(list(self.pictures.values()), by_shape=False)

    @cached_property
    def _by_shape(self) -> Gallery:
        return Gallery(list(self.pictures.values()), by_shape=True)
