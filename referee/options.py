"""How a game is to be judged."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from referee.errors import BadInput, quoted
from referee.folder import set_in
from referee.record.events import Place, Side
from referee.seats import Player, parse_players


@dataclass(frozen=True)
class Options:
    players: tuple[Player, ...] = ()  # clockwise; without any, seats are found from the arms
    open_seats: bool = False  # more may be found beside those players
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
    trace: bool = False  # also save what was perceived in each frame
    clips: bool = True  # keep a small video of each round of a recording, for the review

    @property
    def moose_place(self) -> Place | None:
        found = re.fullmatch(
            r"\(?\s*(\d{1,6}(?:\.\d+)?)\s*[,;]\s*(\d{1,6}(?:\.\d+)?)\s*\)?", self.moose or ""
        )
        return (float(found[1]), float(found[2])) if found else None

    def moose_among(self, centres: Mapping[str, Place], token_px: float) -> str | None:
        """The token that `moose` names, or that lies within a token's width of its place, if there is one."""
        if place := self.moose_place:
            near = (token for token, centre in centres.items() if math.dist(centre, place) <= token_px)
            return min(near, key=lambda token: math.dist(centres[token], place), default=None)
        return next((token for token in centres if token.casefold() == (self.moose or "").casefold()), None)


def options_from(
    *,
    players: str | None = None,
    tokens: str = "colour",
    cards: str = "colour",
    no_moose_rule: bool = False,
    any_fingers: bool = False,
    strict: bool = False,
    set_path: Path | None = None,
    moose: str | None = None,
    press_model: Path | None = None,
) -> Options:
    """From the flags, as they were typed."""
    return Options(
        players=() if players is None else parse_players(players),
        token_side=side_from(tokens, "--tokens"),
        card_side=side_from(cards, "--cards"),
        moose_rule=not no_moose_rule,
        any_fingers=any_fingers,
        strict=strict,
        set_path=set_path and set_in(set_path),
        moose=(moose or "").strip() or None,
        press_model=press_model,
    )


def side_from(text: str, flag: str) -> Side:
    match text.strip().lower():
        case "colour" | "color":
            return "colour"
        case "dark":
            return "dark"
    raise BadInput(f"{flag} cannot be {quoted(text)}. Choose colour or dark.")
