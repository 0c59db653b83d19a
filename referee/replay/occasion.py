"""What a replay says about the event that its game was part of."""

from collections.abc import Mapping
from dataclasses import dataclass

from referee.languages import Language


@dataclass(frozen=True)
class Occasion:
    where: Mapping[Language, str]  # such as the tournament, round and table
    link: str  # back to there
    winners: tuple[str, ...]  # as they count there, which may be with fewer than 7 tokens
    remark: Mapping[Language, str]  # why they are not the record's; empty if they are
