"""How a game is to be judged."""

import re
from dataclasses import dataclass
from pathlib import Path

from referee.record.events import Place, Side
from referee.seats import Player


@dataclass(frozen=True)
class Options:
    players: tuple[Player, ...] = ()  # clockwise; without any, seats are found from the arms
    token_side: Side = "colour"
    card_side: Side = "colour"
    moose_rule: bool = True
    any_fingers: bool = False
    strict: bool = False
    set_path: Path | None = None
    moose: str | None = None  # a token's id or name, or "x,y" in pixels
    press_model: Path | None = None
    leader: str | None = None  # by default whoever turns the first card
    source: str | None = None

    @property
    def moose_place(self) -> Place | None:
        found = re.fullmatch(
            r"\(?\s*(\d{1,6}(?:\.\d+)?)\s*[,;]\s*(\d{1,6}(?:\.\d+)?)\s*\)?", self.moose or ""
        )
        return (float(found[1]), float(found[2])) if found else None
