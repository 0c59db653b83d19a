"""The pictures of a set of tokens, each under its id, and the file that keeps them."""

from dataclasses import dataclass
from functools import cached_property

from vision.kinds import Side
from vision.table.pictures import Picture
from vision.table.recogniser import Gallery


@dataclass(frozen=True, eq=False)
class TokenSet:
    pictures: dict[str, Picture]
    jpegs: dict[str, bytes]  # for people to look at
    side: Side
    moose: str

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
