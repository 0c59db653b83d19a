"""Which names are one person's. It is all that a season stores beside its records."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from referee.errors import BadInput
from referee.record.events import Name
from referee.record.files import DAMAGE, Versioned, decode_versioned, write_whole
from referee.tournament.names import name_key

SPELLINGS_FILE = "spellings.json"
SPELLINGS_FORMAT = 1


class Spellings(Versioned, frozen=True):
    merged: dict[Name, Name]  # each spelling, and the one that it was merged into

    @classmethod
    def load(cls, folder: Path) -> "Spellings":
        path = folder / SPELLINGS_FILE
        try:
            return decode_versioned(path.read_bytes(), cls, SPELLINGS_FORMAT, path)
        except (FileNotFoundError, NotADirectoryError):
            return cls(SPELLINGS_FORMAT, {})
        except (OSError, *DAMAGE):
            raise BadInput("spellings_broken", path=path) from None

    def save(self, folder: Path) -> None:
        write_whole(folder / SPELLINGS_FILE, [msgspec.json.format(msgspec.json.encode(self))])

    def with_merged(self, spelling: str, into: str) -> "Spellings":
        return Spellings(SPELLINGS_FORMAT, self.with_parted(spelling).merged | {spelling: into})

    def with_parted(self, spelling: str) -> "Spellings":
        others = {one: into for one, into in self.merged.items() if name_key(one) != name_key(spelling)}
        return Spellings(SPELLINGS_FORMAT, others)

    def people(self, names: Iterable[str]) -> dict[str, str]:
        """The person behind each name. Of names that differ only in case, the last is the person's."""
        links = {name_key(one): into for one, into in self.merged.items()}
        ends = {name: _followed(name, links) for name in names}
        spelt = {name_key(name): name for name in ends}
        return {name: spelt.get(name_key(end), end) for name, end in ends.items()}


def _followed(name: str, links: dict[str, str]) -> str:
    passed = set()  # a file that was edited by hand may lead in a circle
    while (key := name_key(name)) in links and key not in passed:
        passed.add(key)
        name = links[key]
    return name
