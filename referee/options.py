"""How a game is to be judged."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import msgspec

from referee.errors import BadInput, quoted
from referee.folder import set_in
from referee.record.events import (
    CHILD_HEAD_START_S,
    LONGEST_HEAD_START_S,
    TOKENS_TO_WIN,
    CloseCalls,
    Game,
    Place,
    Side,
)
from referee.record.names import clean_name
from referee.seats import Player, parse_players


@dataclass(frozen=True)
class Options:
    players: tuple[Player, ...] = ()  # clockwise; without any, seats are found from the arms
    open_seats: bool = False  # more may be found beside those players
    token_side: Side | None = None  # by default told from the picture
    card_side: Side | None = None
    moose_rule: bool = True
    any_fingers: bool = False
    strict: bool = False
    target: int = TOKENS_TO_WIN
    close_calls: CloseCalls = "ask"
    set_path: Path | None = None
    moose: str | None = None  # a token's id or name, or "x,y" in pixels
    press_model: Path | None = None
    leader: str | None = None  # by default whoever turns the first card
    source: str | None = None
    trace: bool = False  # also save what was perceived in each frame
    clips: bool = True  # keep a small video of each round of a recording, for the review

    def house_rules_in(self, game: Game) -> Game:
        return msgspec.structs.replace(
            game,
            target=self.target,
            close_calls=self.close_calls,
            head_starts_s={p.name: p.head_start_s for p in self.players if p.head_start_s or p.is_child},
            children=tuple(player.name for player in self.players if player.is_child),
        )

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
    tokens: str | None = None,
    cards: str | None = None,
    no_moose_rule: bool = False,
    any_fingers: bool = False,
    strict: bool = False,
    target: int = TOKENS_TO_WIN,
    head_starts: list[str] | None = None,
    children: list[str] | None = None,
    close_calls: str = "ask",
    set_path: Path | None = None,
    moose: str | None = None,
    press_model: Path | None = None,
) -> Options:
    """From the flags, as they were typed."""
    seated = () if players is None else parse_players(players)
    return Options(
        players=_with_handicaps(seated, head_starts or (), children or ()),
        token_side=None if tokens is None else side_from(tokens, "--tokens"),
        card_side=None if cards is None else side_from(cards, "--cards"),
        moose_rule=not no_moose_rule,
        any_fingers=any_fingers,
        strict=strict,
        target=target,
        close_calls=close_calls_from(close_calls),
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
    raise BadInput("flag_side", flag=flag, text=quoted(text))


def close_calls_from(text: str) -> CloseCalls:
    choices: tuple[CloseCalls, ...] = get_args(CloseCalls)
    for choice in choices:
        if choice == text.strip().lower():
            return choice
    raise BadInput("flag_close_calls", text=quoted(text))


def _with_handicaps(
    players: Sequence[Player], head_starts: Sequence[str], children: Sequence[str]
) -> tuple[Player, ...]:
    """Each flag may be repeated, or list several players as --players does."""
    by_name = {player.name.casefold(): player for player in players}

    def change(name: str, flag: str, **rules: Any) -> None:
        key = clean_name(name).casefold()
        if key not in by_name:
            raise BadInput("flag_unknown_player", flag=flag, name=quoted(name.strip()))
        by_name[key] = replace(by_name[key], **rules)

    for name in _items(children):
        change(name, "--child", is_child=True, head_start_s=CHILD_HEAD_START_S)
    for text in _items(head_starts):
        found = re.fullmatch(r"(.+)=\s*([0-9]{1,2}\.?[0-9]*|\.[0-9]+)\s*s?", text.strip())
        if not found or float(found[2]) > LONGEST_HEAD_START_S:
            raise BadInput("flag_head_start", text=quoted(text), most=LONGEST_HEAD_START_S)
        change(found[1], "--head-start", head_start_s=float(found[2]))
    return tuple(by_name.values())


def _items(values: Sequence[str]) -> list[str]:
    """A comma between digits, as in Ann=0,3, is a decimal comma."""
    texts = (re.sub(r"(=\s*[0-9]+),(?=[0-9]+\s*s?\s*(?:[,;]|$))", r"\1.", value) for value in values)
    return [item for text in texts for item in re.split("[,;]", text)]
