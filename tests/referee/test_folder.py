"""Setting a game aside where, as on Windows, nothing can be renamed or deleted while a file in it is open."""

import errno
import os
from pathlib import Path

import pytest

from referee.errors import CannotSave
from referee.folder import PAGE, RECORD, SET, SHARED, set_aside, size_mb

CLIP, EXPORT = "game.evidence/video/round-001.mp4", f"{SHARED}/moose-video-uk.mp4"
GAME = {name: name for name in (RECORD, PAGE, SET, "game.evidence/table.json", CLIP, EXPORT)}


@pytest.fixture
def open_files(tmp_path, monkeypatch):
    for name, text in GAME.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    names = set()

    def unless_open(act):
        def guarded(path, *rest, **options):
            held = (tmp_path / name for name in names)
            folder = options.get("dir_fd")
            stat = os.stat(path, dir_fd=folder)
            if any(os.path.samestat(stat, each.stat()) for file in held for each in (file, *file.parents)):
                raise PermissionError(errno.EACCES, "Access is denied")
            return act(path, *rest, **options)

        return guarded

    monkeypatch.setattr(Path, "rename", unless_open(Path.rename))
    monkeypatch.setattr(os, "unlink", unless_open(os.unlink))
    return names


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_game_is_set_aside_whole_during_an_export(tmp_path, open_files):
    open_files.update((CLIP, EXPORT))
    assert files_in(set_aside(tmp_path)) == GAME
    assert {name for name in files_in(tmp_path) if not name.startswith("earlier/1/")} == {CLIP, EXPORT}


@pytest.mark.parametrize("held", [{RECORD}, {RECORD, CLIP}, {PAGE}])
def test_a_game_that_cannot_be_moved_stays_whole_until_it_can(tmp_path, open_files, held):
    open_files.update(held)
    with pytest.raises(CannotSave):
        set_aside(tmp_path)
    assert files_in(tmp_path) == GAME
    open_files.clear()
    set_aside(tmp_path)
    assert files_in(tmp_path) == {f"earlier/1/{name}": text for name, text in GAME.items()}


def test_a_games_size_counts_its_clips_and_no_other_game(tmp_path):
    for name in ("replay.html", "game.evidence/round-001.mp4", "earlier/1/replay.html", "game-2/replay.html"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(bytes(1_200_000))
    assert size_mb(tmp_path) == 3
