import re

import numpy as np
import pytest
from playwright.sync_api import expect

from referee.home.camera_table import CameraTable, JoinForm
from referee.tournament.server import TournamentServer
from tests.referee.tournament.builders import numbered, seat, start
from tests.vision.sources.mjpeg import MjpegServer

pytestmark = pytest.mark.slow


def test_a_table_joins_a_tournament_by_its_link_and_leaves_it(page, home, tmp_path):
    store = start(tmp_path, numbered(8))
    _, second = seat(store)
    site = TournamentServer(store, port=0)
    with site.serving(), MjpegServer([np.full((360, 640, 3), 80, np.uint8)], rate_hz=2) as stream:
        page.goto(home.url + "tournament")
        page.get_by_label("Номер столу").fill("2")
        page.get_by_label("Посилання для столів").fill(site.public_link)
        page.get_by_role("button", name="Долучитися").click()
        expect(page.locator("#problem")).to_contain_text("Це не посилання для столів")
        page.get_by_label("Посилання для столів").fill(site.tables_link.removeprefix("http://"))
        page.get_by_role("button", name="Долучитися").click()
        expect(page.get_by_text("Це стіл із камерою турніру «Cup»")).to_be_visible()

        page.goto(home.outcome(home.post("play", camera=stream.url))["link"])
        expect(page.locator("#hall")).to_contain_text("Cup · Тур 1 · стіл 2")
        expect(page.locator("#rim")).to_contain_text(re.compile(second[0]))
        assert [camera.table for camera in store.read().cameras] == [2]
    page.goto(home.url + "play")
    page.get_by_role("button", name="Вийти з турніру").click()
    expect(page.get_by_text("Це стіл із камерою")).to_have_count(0)
    assert "не відповідає" in home.http.post("/api/join?lang=uk", json={"link": site.tables_link}).text


def test_a_table_is_joined_for_one_day(tmp_path, monkeypatch):
    site, table = TournamentServer(start(tmp_path, numbered(4)), port=0), CameraTable(tmp_path)
    with site.serving():
        assert table.join(JoinForm(site.tables_link)) is None
    assert table.flags() == (f"--tournament={site.tables_link}",)
    monkeypatch.setattr("referee.home.camera_table.JOINED_FOR_S", 0)
    assert table.flags() == ()
