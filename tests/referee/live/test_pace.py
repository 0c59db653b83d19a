"""A slow computer, on a clock of the test's own."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from playwright.sync_api import expect

from referee.live.pace import ORDER, Pace
from referee.seeing.camera import CameraFeed
from tests.referee.live.pages import visit
from tests.referee.live.tables import ANN, DictatedWatcher, eventually
from vision.capacity import COSTS, modes_within, trial_s
from vision.sources.camera import Camera
from vision.sources.modes import MODES

RATE_HZ = 60


@dataclass
class Played:
    unjudged_s: list = field(default_factory=list)
    waits_s: list = field(default_factory=list)
    given_up: list = field(default_factory=lambda: [()])  # each state in turn


def is_race(at_s):
    return 6 <= at_s % 10 < 9


def play(pace, cost_s, length_s=60):
    """`cost_s` says how long the frame of a time takes to judge."""
    played, now_s = Played(), 0.0
    for at_s in np.arange(length_s * RATE_HZ) / RATE_HZ:
        now_s = max(now_s, at_s)
        played.waits_s.append(now_s - at_s)
        pace.note(at_s, now_s - at_s, not is_race(at_s))
        assert pace.judges_frame or not pace.encodes_frame
        now_s += cost_s(at_s) * pace.judges_frame
        played.unjudged_s += [] if pace.judges_frame else [at_s]
        played.given_up += [pace.given_up] if pace.given_up != played.given_up[-1] else []
    return played


def test_work_is_given_up_in_order_and_races_keep_every_frame():
    played = play(pace := Pace(), lambda _: 1.3 / RATE_HZ)
    assert played.given_up == [(), ORDER[:1], ORDER[:2], ORDER]
    assert played.unjudged_s and not any(map(is_race, played.unjudged_s))
    assert max(played.waits_s) < 1 and played.waits_s[55 * RATE_HZ] < 1 / RATE_HZ
    assert len(pace.thinned_s) == 7
    assert all(any(a <= at_s <= b for a, b in pace.thinned_s) for at_s in played.unjudged_s)
    assert not any(is_race(at_s) for a, b in pace.thinned_s for at_s in np.arange(a, b, 0.5))


def test_a_hitch_costs_a_quick_computer_nothing():
    assert play(Pace(), lambda at_s: 2 if at_s == 1 else 0.5 / RATE_HZ).given_up == [()]


def test_work_comes_back_once_the_computer_is_free_again():
    played = play(Pace(), lambda at_s: (1.5 if at_s < 10 else 0.5) / RATE_HZ, 80)
    assert played.given_up[3:] == [ORDER, ORDER[:2], ORDER[:1], ()]


def test_every_frame_can_be_asked_for():
    assert not play(Pace(keeps_every_frame=True), lambda _: 2 / RATE_HZ).unjudged_s


@pytest.mark.parametrize("mode", [MODES[0], MODES[-1]])
def test_no_mode_is_asked_for_that_would_take_the_whole_core(mode):
    assert mode in modes_within(0.7 / COSTS[mode], cores=1)
    assert mode in modes_within(1.0 / COSTS[mode], cores=4)
    assert mode not in modes_within(1.0 / COSTS[mode], cores=1)[:-1]
    assert modes_within(1000 * trial_s(), cores=64) == MODES[-1:]


def test_the_page_says_what_was_chosen_and_a_late_game_goes_on(table, page, monkeypatch):
    monkeypatch.setattr(CameraFeed, "asked_for", (1280, 720, 30))
    visit(page, table.url)
    expect(page.locator(".advice")).to_contain_text("1280×720 at 30 frames a second")
    monkeypatch.setattr(Camera, "waited_s", lambda *_: 1.0)
    monkeypatch.setattr(DictatedWatcher, "is_lull", True)
    camera = eventually(lambda: (now := table.http.get("/api/status").json()["camera"])["thinned_s"] and now)
    assert camera["given_up"] == list(ORDER)
    assert table.game.broadcast.video.is_hurried
    expect(page.get_by_text("Saving effort")).to_be_visible()
    table.play((ANN, "key", 1.0))
    assert len(table.result()["rounds"]) == 1
