"""A report's zip is untrusted input."""

import json
import zipfile
from pathlib import Path

import pytest

from referee.errors import BadInput
from referee.reports.archive import unpacked
from referee.reports.excerpt import Answers

FORMAT_1 = Path(__file__).with_name("format-1")
FILES = {path.name: path.read_bytes() for path in FORMAT_1.iterdir()} | {
    "clip.mp4": b"film",
    "tokens.mooseset": b"set",
}
MANIFEST = json.loads(FILES["report.json"])


def zipped(folder, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "report.zip", "w", method) as archive:
        for name, data in files.items():
            if data is not None:
                archive.writestr(name, data)
    return folder / "report.zip"


@pytest.mark.parametrize("folder", ["", "Звіт/"])
def test_format_1_opens_even_when_it_was_unpacked_and_zipped_again(tmp_path, folder):
    files = {folder + name: data for name, data in FILES.items()} | {
        "__MACOSX/._clip.mp4": b"",
        "run.sh": b"",
    }
    with unpacked(zipped(tmp_path, files)) as report:
        assert {path.name for path in report.folder.iterdir()} == FILES.keys()
        assert Answers.of(report.record).first == report.manifest.first_ruling
    assert not report.folder.exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"../clip.mp4": b""}, "outside its folder"),
        ({"/clip.mp4": b""}, "outside its folder"),
        ({"..\\..\\clip.mp4": b""}, "outside its folder"),
        ({"C:clip.mp4": b""}, "outside its folder"),
        ({"clip.mp4": None}, "has no clip.mp4"),
        ({"game.jsonl": bytes(3_000_000)}, "too large"),
        ({str(n): b"" for n in range(60)}, "over 50 files"),
        ({"report.json": b"[" * 100_000}, "damaged"),
        ({"report.json": b'{"format": 2}'}, "Upgrade"),
        ({"report.json": json.dumps(MANIFEST | {"size_px": [99999, 99999]})}, "damaged"),
        ({"game.jsonl": FILES["game.jsonl"].splitlines()[0]}, "lacks its round"),
        ({"game.jsonl": b"text"}, "line 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_and_writes_nothing(tmp_path, change, words):
    with pytest.raises(BadInput, match=words), unpacked(zipped(tmp_path, FILES | change)):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["report.zip"]


def test_a_cut_an_oversized_and_an_oddly_packed_zip_are_refused(tmp_path):
    path = zipped(tmp_path, FILES, zipfile.ZIP_BZIP2)
    for size_bytes, words in (
        (path.stat().st_size, "unusual"),
        (200, "not a whole zip"),
        (10**8 + 1, "too large"),
    ):
        with path.open("r+b") as file:
            file.truncate(size_bytes)
        with pytest.raises(BadInput, match=words), unpacked(path):
            pass
