"""Examples from users' own games: each press in the record, as a person left or corrected it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from models.examples import Example
from vision.kinds import UnusableInput
from vision.press_form import POSE_FEATURES

Line = dict[str, Any]

RECORD_FORMAT = 1
CORRECTIONS = {
    "ruling",
    "add_press",
    "void_press",
    "fix_form",
    "dismiss",
    "fix_card",
    "void_round",
    "catch_up",
    "confirm",
    "put_right",
    "fix_object",
    "fix_game",
    "rename",
    "name_token",
}
CORRECTION_WEIGHT = 200  # copies; a lone example among tens of thousands would change nothing


def examples_from(game: Path) -> list[Example]:
    """`game` is a record, or the folder that holds one."""
    path = game / "game.jsonl" if game.is_dir() else game
    try:
        return list(_examples(_lines(path)))
    except OSError as error:
        raise UnusableInput(
            f"{path} cannot be read: {error.strerror}. Give a judged game's folder."
        ) from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UnusableInput(
            f"{path} is not a game record. `moose replay` names the line at fault."
        ) from error


def _lines(path: Path) -> list[Line]:
    lines = []
    for text in path.read_bytes().splitlines():
        try:
            lines.append(json.loads(text))
        except ValueError:
            continue  # blank, or left half written by a power cut
    if lines[0]["format"] > RECORD_FORMAT:
        raise UnusableInput(f"{path} has a newer format. Update Moose Referee.")
    return lines


def _examples(lines: list[Line]) -> Iterator[Example]:
    corrections, round_number = _standing(lines), 0
    for line in lines:
        round_number += line["type"] == "card"
        if line["type"] == "press" and line.get("features"):
            yield from _labelled(line, [each for each in corrections if each.get("round") == round_number])


def _standing(lines: list[Line]) -> list[Line]:
    standing: dict[int, Line] = {}
    count = 0
    for line in lines:
        if line["type"] in CORRECTIONS:
            count += 1
            # A press has its player's first name, and a correction the name at its own time.
            renames = (each for each in standing.values() if each["type"] == "rename")
            called = {each["player"]: each["name"] for each in renames}
            first = next((player for player, name in called.items() if name == line.get("player")), None)
            standing[count] = line | {"player": first} if first else line
        elif line["type"] == "undo":
            del standing[line.get("correction") or max(standing)]
    return list(standing.values())


def _labelled(press: Line, corrections: list[Line]) -> list[Example]:
    seen = tuple(float(value) for value in press["features"][:POSE_FEATURES])  # older records have more
    if len(seen) != POSE_FEATURES or not all(abs(value) < 10 for value in seen):
        raise ValueError("these are not this classifier's features")
    fair, copies = press.get("three_fingers", True), 1
    for each in (each for each in corrections if _is_about(each, press)):
        if each["type"] in ("void_round", "void_press"):
            return []
        if each["type"] == "fix_form" or (each.get("kind") == "bad_form" and not fair):
            fair, copies = each.get("three_fingers", True), CORRECTION_WEIGHT
    return [Example(seen, bool(fair))] * copies


def _is_about(correction: Line, press: Line) -> bool:
    return all(correction.get(key) in (None, press[key]) for key in ("player", "hand", "token", "at"))
