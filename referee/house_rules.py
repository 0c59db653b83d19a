"""House rules as pages offer them, and the memory of what was last chosen on a page."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta, json

from referee.errors import BadInput
from referee.record.events import LONGEST_HEAD_START_S, TOKENS_TO_WIN, CloseCalls
from referee.record.files import Versioned, read_if_sound, write_whole
from referee.user import data_folder

MOST_TO_WIN = 44  # a full set without the Moose
CHOICE_FORMAT = 1
LARGEST_CHOICE_BYTES = 1024

Target = Annotated[int, Meta(ge=1, le=MOST_TO_WIN)]
HeadStart = Annotated[float, Meta(ge=0, le=LONGEST_HEAD_START_S)]


@dataclass(frozen=True)
class Handicap:
    """The house rules of one player."""

    head_start_s: HeadStart = 0.0
    is_child: bool = False


class ChosenRules(Versioned, frozen=True):
    """The house rules of the whole table. A player's own are remembered by the records of their games."""

    target: Target = TOKENS_TO_WIN
    close_calls: CloseCalls = "ask"


def remember_rules(target: int, close_calls: CloseCalls) -> None:
    with suppress(BadInput):  # the game can be played all the same
        write_whole(_file(), [json.encode(ChosenRules(CHOICE_FORMAT, target, close_calls))])


def remembered_rules() -> ChosenRules:
    with suppress(BadInput):
        if chosen := read_if_sound(_file(), ChosenRules, CHOICE_FORMAT, LARGEST_CHOICE_BYTES):
            return chosen
    return ChosenRules(CHOICE_FORMAT)


def _file() -> Path:
    return data_folder() / "house-rules.json"
