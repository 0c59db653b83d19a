"""A practice's zip is untrusted input."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from referee.cli import build_app
from referee.errors import BadInput
from referee.practice.report import PRACTICE, is_practice, unpacked
from tests.referee.reports.test_archive import zipped

MANIFEST = (Path(__file__).with_name("format-1") / PRACTICE).read_text("utf-8")
FILES = {PRACTICE: MANIFEST, "clip.mp4": b"film", "tokens.mooseset": b"set"}


def test_format_1_opens(tmp_path):
    path = zipped(tmp_path, {f"Звіт/{name}": data for name, data in FILES.items()})
    assert is_practice(path)
    with unpacked(path) as (manifest, _):
        assert [step.mark for step in manifest.steps] == ["right"] * 4 + ["no_hand"] + ["right"] * 12


@pytest.mark.parametrize(
    ("change", "flags", "words"),
    [
        ({"clip.mp4": None}, (), "has no clip.mp4"),
        ({PRACTICE: '{"format": 2}'}, (), "Upgrade"),
        ({PRACTICE: json.dumps(json.loads(MANIFEST) | {"seats": [6]})}, (), "damaged"),
        ({}, (), "report.zip"),
        ({}, ("--trace",), "no game"),
    ],
)
def test_a_bad_one_is_refused_with_its_cause(tmp_path, change, flags, words):
    command = ["judge", str(zipped(tmp_path, FILES | change)), f"--out={tmp_path / 'out'}", *flags]
    error = CliRunner().invoke(build_app(), command).exception
    assert isinstance(error, BadInput) and words in str(error)
    assert not (tmp_path / "out").exists()
