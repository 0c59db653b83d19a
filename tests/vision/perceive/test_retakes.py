"""Cameras that wake up badly, hunt for the focus or are still being placed, as series of stills."""

from contextlib import closing
from functools import cache
from itertools import chain

import cv2
import numpy as np
import pytest

from benchmarks.stills import blurred, exposed
from tests.vision.interpret.scripted import of_kind
from tests.vision.table.scenes import plain, without_token
from vision.frames import ArrayFrame
from vision.observations import CardSeen, DoubtSeen, TableSeen, TokenFound
from vision.watcher import Setup, Watcher

FPS = 7


@cache
def cards():
    return list(plain()[0].cards())


def held(picture, for_s):
    return [picture] * round(for_s * FPS)


def watched(*shots):
    """The table, and all that was seen."""
    seen = []
    with closing(Watcher(Setup())) as watcher:
        for number, picture in enumerate(chain(*shots)):
            alive = picture.copy()
            alive[:10, :10] = 60 * (number % 2)  # or the camera would seem frozen
            seen += watcher.feed(ArrayFrame(number / FPS, alive))
        seen += watcher.flush()
        return watcher.table, seen


def read(table, seen):
    names = plain()[0].names(table)
    return [{names[token] for token in card.objects} for card in of_kind(CardSeen, seen)]


def detail(jpegs):
    greys = (cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE) for jpeg in jpegs.values())
    return np.median([cv2.Laplacian(grey, cv2.CV_32F).std() for grey in greys])


def test_a_camera_that_wakes_up_dark_and_blurred_and_then_hunts_loses_nothing():
    (objects, card), bare, blur = cards()[0], plain()[1], blurred(2.5)
    waking = held(exposed(0.3)(blur(bare)), 0.9)
    table, seen = watched(waking, held(bare, 0.9), held(blur(card), 0.4), held(card, 1))
    assert (len(table.tokens), read(table, seen), of_kind(DoubtSeen, seen)) == (45, [objects], [])
    assert detail(table.token_set.jpegs) > 0.9 * detail(plain()[2].token_set.jpegs)


def test_pictures_are_taken_again_when_the_focus_comes_after_the_first_card():
    (objects, card), blur = cards()[0], blurred(1.8)
    table, seen = watched(held(blur(plain()[1]), 0.6), held(blur(card), 0.9), held(card, 1))
    assert read(table, seen) == [objects]
    assert detail(table.token_set.jpegs) > 1.5 * detail(of_kind(TableSeen, seen)[0].token_jpegs)


@pytest.mark.parametrize("shows_later", [False, True])
def test_a_card_with_the_picture_of_a_hidden_token_is_doubted_unless_that_shows(shows_later):
    objects, card = cards()[0]
    hidden = min(objects - {"moose"})
    later = card if shows_later else without_token(card, hidden)
    before = held(without_token(plain()[1], hidden), 0.6), held(without_token(card, hidden), 0.5)
    table, seen = watched(*before, held(later, 3))
    assert read(table, seen) == [objects if shows_later else objects - {hidden}]
    assert [doubt.kind for doubt in of_kind(DoubtSeen, seen)] == ["card_unread"] * (not shows_later)
    assert len(of_kind(TableSeen, seen)[0].tokens) + len(of_kind(TokenFound, seen)) == 44 + shows_later


def test_nothing_is_learnt_while_the_camera_is_being_placed():
    moving = [np.roll(plain()[1], 14 * step, axis=1) for step in range(FPS + 2, 0, -1)]
    assert watched(moving) == (None, [])
    table, _ = watched(moving, held(plain()[1], 2.5))
    assert len(table.tokens) == 45
