"""Deleting a game: only the files that the referee wrote for it go, and they go to the system's bin."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from send2trash import send2trash

from referee.errors import BadInput, Refused
from referee.folder import RECORD
from referee.home.games import KeptGame, uploads_in
from referee.record.locking import locked

# By their paths in the game's folder.
GAME_FILES = re.compile(
    r"""game\.jsonl | tokens\.mooseset | trace\.(jsonl\.gz|mp4)
    | replay(-no-moose-rule|-any-fingers|-strict)*\.html
    | game\.evidence/(video/)?(table|recording|(card|round|doubt)-\d+)\.(json|mp4)
    | moose-shared/moose-(video|highlights|finish|report)-[-\w]+\.(mp4|jpg|zip)
    | moose-[-\d]+-(video|highlights)\.mp4""",
    re.VERBOSE,
)
WHOLE_VIDEO = f"video-{'[0-9]' * 8}-{'[0-9]' * 6}.mp4"  # of all games of a run


def paths_to_delete(game: KeptGame) -> list[Path]:
    """A folder is listed in place of its files if it holds nothing else. Of a linked run, it is the link."""
    if _is_link(game.run):
        return [game.run]
    is_last = all(record.parent == game.folder for record in game.run.rglob(RECORD))
    shared = {*uploads_in(game.run), *game.run.glob(WHOLE_VIDEO)} if is_last else set()

    def is_own(file: Path) -> bool:
        name = file.relative_to(game.folder).as_posix() if file.is_relative_to(game.folder) else ""
        return file in shared or GAME_FILES.fullmatch(name) is not None

    return [game.run] if game.is_empty else _gathered(game.run, is_own)


def delete(game: KeptGame) -> None:
    with ExitStack() as locks:
        # A referee locks its --out, which is the game's folder or one around it.
        for folder in (game.folder, *game.folder.parents):
            if folder.is_relative_to(game.run):
                locks.enter_context(locked(folder, 0, Refused("busy")))
        try:
            # The record goes last, so that a game that could not be deleted is still listed.
            send2trash(sorted(paths_to_delete(game), key=lambda path: path.name == RECORD))
        except OSError as error:
            raise BadInput("cannot_delete", folder=game.folder, cause=error) from None


def _gathered(path: Path, is_own: Callable[[Path], bool]) -> list[Path]:
    if _is_link(path) or not path.is_dir():
        return [path] if is_own(path) else []
    inside = sorted(path.iterdir())
    going = [found for each in inside for found in _gathered(each, is_own)]
    return [path] if going and going == inside else going


def _is_link(path: Path) -> bool:
    """Unlike `is_symlink`, this also knows Windows' junctions."""
    return path.resolve() != path.parent.resolve() / path.name
