from collections import Counter
from typing import get_args

import pytest

from models.games import CORRECTION_WEIGHT, CORRECTIONS, examples_from
from referee.record import events
from referee.record.events import Card, Close, Dismiss, FixForm, Game, Press, Undo, VoidPress, VoidRound
from referee.record.writing import RecordWriter
from vision.kinds import UnusableInput

FAIR_AFTER_ALL = FixForm(2, "Bob", "left", "key", three_fingers=True)


def game(folder, *corrections, features=(0.5,) * 20):
    """Bob's press is taken for fair in round 1 and for bad form in round 2; Ann's has no landmarks."""
    writer = RecordWriter.create(folder / "game.jsonl", Game(1, ("Ann", "Bob"), ("moose", "key"), "moose"))
    for at_s, fair in ((1.0, True), (5.0, False)):
        presses = (
            Press(at_s + 1, "Bob", "left", "key", fair, features=features),
            Press(at_s + 2, "Ann", "left", "key"),
        )
        writer.append(Card(at_s, ("key",)), *presses, Close(at_s + 3))
    writer.append(*corrections)
    return folder


@pytest.mark.parametrize(
    ("corrections", "forms"),
    [
        ((), {True: 1, False: 1}),
        ((FAIR_AFTER_ALL,), {True: 1 + CORRECTION_WEIGHT}),
        ((Dismiss(2, "bad_form", "Bob"),), {True: 1 + CORRECTION_WEIGHT}),
        ((FixForm(1, "Bob", "left", "key", False),), {False: 1 + CORRECTION_WEIGHT}),
        ((FixForm(1, "Ann", "left", "key", False),), {True: 1, False: 1}),
        (
            (events.Rename("Bob", "Богдан"), FixForm(1, "Богдан", "left", "key", False)),
            {False: 1 + CORRECTION_WEIGHT},
        ),
        ((FAIR_AFTER_ALL, VoidRound(1), Undo(1)), {False: 1}),
        ((VoidPress(1, "Bob", "left", "key"), FAIR_AFTER_ALL, Undo()), {False: 1}),
    ],
)
def test_presses_are_labelled_as_corrected(tmp_path, corrections, forms):
    assert Counter(each.is_fair for each in examples_from(game(tmp_path, *corrections))) == forms


def test_the_motion_in_an_older_record_is_left_out(tmp_path):
    examples = examples_from(game(tmp_path, features=(0.5,) * 20 + (0.0, 1.0, -0.4, 0.0)))
    assert [each.features for each in examples] == [(0.5,) * 20] * 2


def test_corrections_are_counted_as_the_referee_counts_them():
    assert {kind.__struct_config__.tag for kind in get_args(events.Correction)} == CORRECTIONS


@pytest.mark.parametrize(
    ("text", "words"),
    [(None, "cannot be read"), ("text", "not a game record"), ('{"type": "game", "format": 2}', "newer")],
)
def test_other_files_are_refused(tmp_path, text, words):
    if text is not None:
        (tmp_path / "game.jsonl").write_text(text)
    with pytest.raises(UnusableInput, match=words):
        examples_from(tmp_path)
