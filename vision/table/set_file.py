"""The file that keeps a token set: JSON with a format number, and its pictures in Base64."""

import base64
import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vision.kinds import Side, UnusableInput
from vision.table.pictures import PATCH_PX, Picture

KIND = "moose token set"
SET_FORMAT = 1
MAX_BYTES = 16_000_000  # a set of 45 takes about 0.7 MB
MAX_TOKENS = 500
MAX_TEMPLATES = 8  # for one token
MAX_NAME = 100
LAYERS = 5
LEVELS = 127  # a patch's values, from -1 to 1, are kept as signed bytes


class Contents(NamedTuple):
    pictures: dict[str, Picture]
    jpegs: dict[str, bytes]
    side: Side
    moose: str


def write(contents: Contents, path: Path) -> None:
    """Replaces the file in one step, so that a full disk cannot spoil an earlier set."""
    tokens = [
        {
            "name": name,
            "templates": [_text(_packed(take)) for take in (picture, *picture.retakes)],
            "jpeg": _text(contents.jpegs[name]),
        }
        for name, picture in contents.pictures.items()
    ]
    fields = {
        "kind": KIND,
        "format": SET_FORMAT,
        "side": contents.side,
        "moose": contents.moose,
        "tokens": tokens,
    }
    draft = path.with_name(path.name + ".part")
    try:
        draft.write_text(json.dumps(fields, ensure_ascii=False, indent=1), encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read(path: Path) -> Contents:
    fields = _fields(path)
    if isinstance(fields.get("format"), int) and fields["format"] > SET_FORMAT:
        raise UnusableInput("set_newer", path=path)
    try:
        return _contents(fields)
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise UnusableInput("set_damaged", path=path, cause=_cause(error)) from None


def _cause(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:80]


def _fields(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UnusableInput("set_missing", path=path)
    try:
        fields = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    except OSError as error:
        raise UnusableInput("set_unreadable", path=path, cause=error.strerror) from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("kind") != KIND:
        raise UnusableInput("not_a_set", path=path)
    return fields


def _contents(fields: dict[str, Any]) -> Contents:
    tokens = fields["tokens"]
    if (
        fields["format"] != SET_FORMAT
        or fields["side"] not in ("colour", "dark")
        or not 0 < len(tokens) <= MAX_TOKENS
    ):
        raise ValueError("its format, side or number of tokens is wrong")
    names = [token["name"] for token in tokens]
    if not all(is_name(name) for name in names) or len(set(names)) < len(names):
        raise ValueError("a token's name is empty, too long or used twice")
    if fields["moose"] not in names:
        raise ValueError("its Moose is none of its tokens")
    pictures = {token["name"]: _picture(token["templates"]) for token in tokens}
    jpegs = {token["name"]: base64.b64decode(token["jpeg"]) for token in tokens}
    return Contents(pictures, jpegs, fields["side"], fields["moose"])


def _picture(templates: list[str]) -> Picture:
    if not 0 < len(templates) <= MAX_TEMPLATES:
        raise ValueError("a token has no template, or too many")
    first, *retakes = (_unpacked(base64.b64decode(template)) for template in templates)
    return replace(first, retakes=tuple(retakes))


def is_name(name: object) -> bool:
    if not isinstance(name, str) or name != name.strip() or len(name) > MAX_NAME:
        return False
    shown = name.replace("\u200c", "").replace("\u200d", "")  # Persian and emoji need these joiners
    return bool(shown) and shown.isprintable()


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")


def _packed(picture: Picture) -> bytes:
    return zlib.compress(np.round(np.clip(picture.patch, -1, 1) * LEVELS).astype(np.int8).tobytes())


def _unpacked(data: bytes) -> Picture:
    levels = np.frombuffer(zlib.decompressobj().decompress(data, PATCH_PX * PATCH_PX * LAYERS), np.int8)
    return Picture(levels.reshape(PATCH_PX, PATCH_PX, LAYERS).astype(np.float32) / LEVELS)
