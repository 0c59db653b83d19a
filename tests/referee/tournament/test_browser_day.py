"""A whole day in browsers: 24 players, 6 tables and 2 cameras, from the roster to the podium."""

import re
from collections import defaultdict
from contextlib import ExitStack
from queue import SimpleQueue

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.seeing.pipeline import Pipeline
from referee.tournament.client import TableLink
from referee.tournament.players import check_in
from tests.referee.live.tables import ANN, BOB, TOKENS, DictatedWatcher, eventually, live_table
from tests.referee.tournament.builders import do, first_wins, rows, start, table, tables
from tests.referee.tournament.desks import PHONE, at_the_desk, new_page, press, tool
from tests.referee.tournament.workbooks import xlsx
from tests.vision.sources.mjpeg import MjpegServer

pytestmark = pytest.mark.slow

FIRST_NAMES = ("Олена", "Юрій", "Марія", "Тарас", "Ірина")
NAMES = [
    f"{first} {last}" for last in ("Коваль", "Бондар", "Мороз", "Ткач", "Лисенко") for first in FIRST_NAMES
]


def links_on_the_slips(page):
    """Each as a phone's camera would read it from the picture."""
    links = []
    for code in page.locator(".slip a").all():
        picture = cv2.imdecode(
            np.frombuffer(code.locator("img").screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE
        )
        # Each of OpenCV's readers fails on a few sound codes, by their pattern and size.
        readings = (
            reader.detectAndDecode(cv2.resize(picture, None, fx=scale, fy=scale))[0]
            for scale in (1, 0.7, 1.5)
            for reader in (cv2.QRCodeDetector(), cv2.QRCodeDetectorAruco())
        )
        links.append(next(filter(None, readings), ""))
        assert links[-1] == code.get_attribute("href")
    return links


def report_by_phone(phone, link, scores):
    phone.goto(link)
    for name, tokens in scores.items():
        phone.get_by_label(name).fill(str(tokens))
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    phone.get_by_role("button", name="Надіслати рахунок").tap()
    expect(phone.locator("#said .good")).to_be_visible()


@pytest.fixture
def scripts(monkeypatch):
    """What each camera is to see, by its folder. All tables of this process share one watcher class."""
    queues = defaultdict(SimpleQueue)

    class Scripted(Pipeline):
        def __init__(self, recorder):
            self.recorder, self.watcher = recorder, DictatedWatcher(queues[recorder.out])
            self._tidied_at_s = 0.0

    monkeypatch.setattr("referee.live.table.Pipeline", Scripted)
    monkeypatch.setattr("referee.live.tournament_sync.HEARTBEAT_S", 0.5)
    return queues


def wait_for_players(camera, players):
    eventually(lambda: {p.name for p in camera.game.store.status.options.players} == set(players))
    eventually(lambda: camera.game.store.snapshot is None)
    camera.rematch_begins()


def test_a_day_in_the_hall_runs_to_its_podium(browser, page, tmp_path, scripts):
    store, roster = start(tmp_path, []), [["Список учасників"], [], ["№", "ПІБ"], *enumerate(NAMES, start=1)]
    with ExitStack() as stack:
        site = stack.enter_context(at_the_desk(page, store))
        phone = stack.enter_context(new_page(browser, "uk", **PHONE))
        other = stack.enter_context(new_page(browser, device_scale_factor=3))
        stream = stack.enter_context(MjpegServer([np.full((360, 640, 3), 80, np.uint8)], rate_hz=10))

        # The roster, the variant, the cameras, and everybody but the last checked in.
        page.get_by_label("A file").set_input_files(
            {"name": "a.xlsx", "mimeType": "", "buffer": xlsx({"A": roster})}
        )
        page.get_by_role("button", name="Check the list").click()
        press(page, "Add the ticked players: 25", "New players: 25")
        tool(page, "Variant").get_by_label("Any fingers may press").check()
        press(page, "Set for all tables", "any fingers")
        address, cameras = tool(page, "Cameras at the tables").locator("code").inner_text(), []
        for name in ("one", "two"):
            link = stack.enter_context(TableLink(address, 0, print, tmp_path / name / "outbox"))
            camera = stack.enter_context(live_table(stream.url, tmp_path / name, players=None, link=link))
            camera.sightings = scripts[tmp_path / name]
            cameras.append(camera)
        for name in NAMES[:21]:
            do(store, check_in, name)
        for name in NAMES[21:24]:
            press(page, name, f"{name} is here")
        press(page, "Seat round 1", f"left out until they join (1): {NAMES[24]}", asks="Go ahead")
        press(page, "Start the clock", "set to 15 min")
        expect(page.get_by_role("timer")).to_have_attribute("data-shows", re.compile(r"^1\d:\d\d$"))

        # Round 1: table 1 is won on camera, table 2 runs out of time, and four report by phone.
        seated = tables(store)
        other.goto(site.server.url + "slips")
        links = links_on_the_slips(other)
        for camera, players in zip(cameras, seated, strict=False):
            wait_for_players(camera, players)
            camera.play((BOB, "lamp", 1.0))
        other.goto(site.server.url + "projector?show=seating")
        expect(other.locator(".card").first.locator(".running")).to_have_text(["0", "1", "0", "0"])
        expect(other.get_by_role("timer")).to_be_visible()
        cameras[0].play_to_anns_win()
        expect(page.locator("#table-1-1 .now").first).to_have_text("done")
        other.goto(cameras[1].url)
        expect(other.locator("#hall")).to_contain_text("Cup · Round 1 · table 2")
        expect(other.get_by_role("timer")).to_have_text(re.compile(r"^\d+:\d\d$"))
        press(page, "Call time", "Time is called at table 2", within=page.locator("#table-1-2"))
        expect(other.locator("#hall")).to_contain_text("Time is called")
        other.get_by_role("button", name="End the game on time").click()
        expect(page.locator("#table-1-2 .won .name")).to_have_text(seated[1][1])
        for number in range(3, 7):
            report_by_phone(phone, links[number - 1], first_wins(seated[number - 1]))
            press(page, "Accept", f"table {number} entered", within=page.locator(f"#table-1-{number}"))

        # Round 2: phones are trusted, the cameras go on by themselves, and round 1's codes are dead.
        tool(page, "Scores from phones").get_by_role("checkbox").check()
        press(page, "Apply", "count at once")
        press(page, "Seat round 2", "Round 2 seated")
        expect(phone.get_by_text("Тур цього бланка завершено")).to_be_visible()
        seated = tables(store)
        other.goto(site.server.url + "slips")
        for link, players in list(zip(links_on_the_slips(other), seated, strict=True))[2:]:
            report_by_phone(phone, link, first_wins(players))
        for camera, players in zip(cameras, seated, strict=False):
            wait_for_players(camera, players)
            camera.play_to_anns_win()

        # The final, before the second camera, turns on a photo finish that the desk settles.
        page.get_by_label("Or cut to the top").fill("4")
        (moved := page.locator("form.camera").last).get_by_label("Table").fill("1")
        press(page, "Move", "moves to table 1", within=moved)
        press(page, "Cut", "Cut to the top 4")
        wait_for_players(cameras[1], tables(store)[0])
        finalists = [player.name for player in cameras[1].game.store.status.options.players]
        cameras[1].play((ANN, "lamp", 1.0), (BOB, "lamp", 1.001))
        expect(page.locator("#table-3-1 .now").first).to_have_text("question waiting")
        for token in TOKENS[1:7]:
            cameras[1].play((BOB, token, 1.0))
        for token in (*TOKENS[7:11], *TOKENS[1:4]):
            cameras[1].play((ANN, token, 1.0))
        expect(page.locator(".waiting .frames img")).to_have_count(3)
        press(page, finalists[BOB], "entered", within=page.locator(".waiting"))

        page.get_by_role("main").get_by_role("link", name="Podium").click()
        expect(page.locator(".podium .name").first).to_have_text(finalists[BOB])
        page.goto(f"{site.server.url}replay-{table(store, 2, 1).entry.id}")
        expect(page.locator("h1")).to_contain_text(table(store, 2, 1).outcome.winners[0])
        page.get_by_role("link", name="Cup · Round 1 · table 2").click()
        expect(page.locator("h1")).to_have_text("Round 1")
    assert sorted(row.games for row in rows(store).values()) == [0, *[2] * 20, *[3] * 4]
    assert all(each.entry.has_record == (each.number <= 2) for each in store.read().tables())
