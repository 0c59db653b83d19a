"""From `moose start` to a finished game. A second Chromium that films a clip is the phone."""

import io
import json
import re
import subprocess
from contextlib import closing

import av
import httpx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser_phone import on_this_computer, phone_filming, scene_of
from referee.phone.receiving import MAX_CHUNK_BYTES
from samples.film import Film
from samples.script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from tests.referee.home.homes import MOOSE, environment
from tests.referee.home.test_pages import click
from tests.referee.live.tables import PATIENCE_S, eventually
from tests.referee.phone.phones import WiFi, live_with_phone
from tests.vision.sources.takes import recorded

pytestmark = pytest.mark.slow

GAME_PATIENCE_S = 10 * PATIENCE_S
GAME_PATIENCE_MS = 1000 * GAME_PATIENCE_S
HICCUP_MS = 10_000
PLAYERS = ("--players", "Оля@6,Тарас@12")
# Оля takes two tokens in each round, and Тарас one in the first and the third.
CARDS = (("key", "duck", "star"), ("cat", "bell"), ("fish", "car", "heart"), ("apple", "boot"))
PRESSERS = (("Оля", 1.0), ("Оля", 1.3), ("Тарас", 1.15))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    rounds = tuple(
        ScriptedRound(
            card,
            tuple(
                ScriptedPress(who, token, at_s) for token, (who, at_s) in zip(card, PRESSERS, strict=False)
            ),
        )
        for card in CARDS
    )
    path = tmp_path_factory.mktemp("film") / "Гра.mp4"
    Film(
        Script((ScriptedPlayer("Оля", 6), ScriptedPlayer("Тарас", 12)), rounds, look=Look(sway_deg=0))
    ).write_video(path)
    return path


@pytest.fixture(scope="module")
def judged(clip):
    command = [*MOOSE, "judge", clip, "--out", clip.with_name("judged"), "--json", *PLAYERS]
    result = json.loads(subprocess.run(command, capture_output=True, env=environment(clip.parent)).stdout)
    assert result["scores"] == {"Оля": 8, "Тарас": 2}
    return result


@pytest.fixture(scope="module")
def scene(clip):
    scene = scene_of(clip, clip.parent)
    yield scene
    scene.pictures.unlink()  # it is large


def scores_by_round(result):
    return [ruled["scores"] for ruled in result["rounds"]]


def expect_state(phone, state):
    expect(phone.locator("body")).to_have_attribute("data-state", state)


def test_by_clicks_from_the_home_page_to_a_game_won_in_front_of_a_phone(page, home, browser, scene, judged):
    page.goto(home.url)
    click(page, "Грати")
    expect(page.locator("main")).to_contain_text("дозволити Python приймати з’єднання")
    click(page, "Показати QR-код")
    expect(page.locator(".pairing")).to_contain_text("з’єднання не конфіденційне")
    table, link = page.url, page.locator(".pairing code").text_content()

    with phone_filming(browser.browser_type, scene) as phone:
        phone.goto(on_this_computer(link))
        expect(page.locator(".pairing.first")).to_have_count(0)
        expect(page.locator("body")).to_have_attribute("data-stage", "won", timeout=GAME_PATIENCE_MS)
        result = httpx.get(f"{table}api/result", trust_env=False, timeout=PATIENCE_S).json()
        expect(page.locator("#banner")).to_contain_text("Перемагає")
        expect(phone.locator("#verdict")).to_contain_text("Гра триває")
    # Nobody typed a name, so the players are known by their seats.
    assert sorted(result["scores"].values()) == sorted(judged["scores"].values())
    assert [len(ruled["awards"]) for ruled in result["rounds"]] == [len(card) for card in CARDS]

    click(page, "На головну")
    click(page, "Зупинити")
    expect(page.locator(".running")).to_have_count(0)
    click(page, "Мої ігри")
    expect(page.locator(".game").last.locator(".scores b")).to_have_text(["8", "2"])


def test_the_home_page_starts_a_practice_that_is_saved_as_no_game(page, home, browser, scene):
    page.goto(home.url)
    click(page, "Перевірити стіл")
    click(page, "Показати QR-код")
    with phone_filming(browser.browser_type, scene) as phone:
        phone.goto(on_this_computer(page.locator(".pairing code").text_content()))
        expect(page.locator("#practice")).to_be_visible(timeout=GAME_PATIENCE_MS)
        expect(page.locator("h1")).to_have_text("По черзі натисніть Лося", timeout=GAME_PATIENCE_MS)
    assert not list(home.data.glob("games/*/game.jsonl"))


def test_spectators_see_the_table_that_a_phone_films(browser, page, scene, tmp_path):
    with live_with_phone(tmp_path, *PLAYERS) as live, phone_filming(browser.browser_type, scene) as phone:
        phone.goto(on_this_computer(live.link))
        eventually(lambda: live.result()["rounds"], GAME_PATIENCE_S)
        page.goto(f"{live.url}overlay/picture")
        expect(page.locator("#broadcast")).not_to_have_js_property("naturalWidth", 0)
        eventually(lambda: np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L")).std() > 25)


def test_ten_seconds_without_wifi_in_mid_round_lose_nothing(browser, scene, judged, tmp_path):
    with (
        live_with_phone(tmp_path, *PLAYERS) as live,
        closing(WiFi(live.link)) as wifi,
        phone_filming(browser.browser_type, scene) as phone,
    ):
        phone.goto(wifi.link)
        eventually(lambda: live.status()["waiting_for"] in ("racing", "won"), GAME_PATIENCE_S)
        wifi.is_cut = True
        phone.wait_for_timeout(HICCUP_MS)
        expect_state(phone, "waiting")
        eventually(
            lambda: "Nothing comes from the phone" in live.http.get("/phone/panel").text, GAME_PATIENCE_S
        )
        wifi.is_cut = False
        expect_state(phone, "filming")
        result = eventually(lambda: (now := live.result())["winners"] and now, GAME_PATIENCE_S)
        assert phone.evaluate("recorders.startedAt.length") == 1  # one unbroken recording
    assert scores_by_round(result) == scores_by_round(judged)


def test_the_phone_films_again_after_a_locked_screen_and_a_reload_but_yields_to_another(
    browser, scene, tmp_path
):
    def set_hidden(is_hidden):
        phone.evaluate(
            """(value) => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            is_hidden,
        )

    with live_with_phone(tmp_path) as live, phone_filming(browser.browser_type, scene, "en") as phone:
        link = on_this_computer(live.link)
        phone.goto(link)
        expect(phone.locator("#verdict")).to_have_text(re.compile("whole table is in view|game is on"))
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360
        for come_back in (lambda: set_hidden(False), phone.reload):
            set_hidden(True)
            expect_state(phone, "paused")
            eventually(lambda: not live.status()["camera"]["connected"], GAME_PATIENCE_S)
            come_back()
            eventually(lambda: live.status()["camera"]["connected"])
        phone.context.new_page().goto(link)
        expect_state(phone, "replaced")
        expect(phone.get_by_role("button", name="Film with this phone")).to_be_visible()


def test_a_race_that_a_reload_hid_is_a_doubt_and_nobody_is_blamed(clip, judged, tmp_path):
    first, second = judged["rounds"][:2]
    from_s, until_s = first["presses"][0]["at"] - 0.3, second["shown_at"] - 1.2
    parts = {"a": (0, from_s), "b": (until_s, second["shown_at"] + 1)}
    takes = {}
    for name, (start_s, end_s) in parts.items():
        with av.open(clip) as file:
            frames = (frame for frame in file.decode(video=0) if start_s <= frame.time < end_s)
            takes[name] = recorded((f.time - start_s, f.to_ndarray(format="bgr24")) for f in frames)
    with live_with_phone(tmp_path, *PLAYERS) as live, httpx.Client(verify=False, trust_env=False) as phone:
        address = f"{on_this_computer(live.link)}/chunks"
        for name, take in takes.items():
            for offset in range(0, len(take), MAX_CHUNK_BYTES):
                query = {"take": name, "offset": offset, "age": 100 - parts[name][0]}
                chunk = take[offset : offset + MAX_CHUNK_BYTES]
                eventually(lambda q=query, c=chunk: phone.post(address, params=q, content=c).is_success)
        eventually(
            lambda: live.status()["waiting_for"] == "racing" and live.result()["rounds"], GAME_PATIENCE_S
        )
        result = live.result()
    (ruled,) = result["rounds"]
    assert "frames_missing" in {doubt["kind"] for doubt in ruled["doubts"]}
    assert (ruled["flags"], ruled["scores"]) == ([], first["scores"])
    assert "camera_lost" in {notice["kind"] for notice in result["notices"]}


def test_a_cancelled_judging_is_marked_and_can_be_finished(page, home, clip, judged):
    page.goto(f"{home.url}judge")
    page.locator("[type=file]").set_input_files(clip)
    page.get_by_role("button", name="Розсудити").click()
    eventually(lambda: list(home.data.glob("games/*/game.jsonl")), GAME_PATIENCE_S)
    click(page, "Скасувати")
    expect(page.locator(".game")).to_contain_text("рахунок не остаточний")
    click(page, "Завершити суддівство")
    page.wait_for_url(lambda url: not url.startswith(home.url), timeout=GAME_PATIENCE_MS)
    expect(page.locator("body")).to_have_attribute("data-stage", "won")
    page.goto(f"{home.url}games")
    expect(page.locator(".game").first.locator(".scores b")).to_have_text(["8", "2"])
    expect(page.locator(".game").last).to_contain_text("розсуджено ще раз")
    expect(page.get_by_role("button", name="Завершити суддівство")).to_have_count(0)


def test_a_recording_in_two_files_is_judged_reviewed_and_shared(page, home, clip, judged, tmp_path):
    middle_s, end_s = judged["rounds"][0]["shown_at"] - 1, judged["rounds"][1]["shown_at"] - 0.7
    files = [tmp_path / "Частина 2.mp4", tmp_path / "Частина 1.mp4"]
    for file, span in zip(files, (("-ss", middle_s, "-to", end_s), ("-to", middle_s)), strict=True):
        cut = ["-i", clip, *map(str, span), "-preset", "ultrafast", "-crf", "16", file]
        subprocess.run(["ffmpeg", "-v", "error", *cut], check=True)
    page.goto(home.url)
    click(page, "Розсудити запис")
    page.locator("[type=file]").set_input_files(files)
    page.get_by_role("button", name="Розсудити").click()
    page.wait_for_url(lambda url: not url.startswith(home.url), timeout=GAME_PATIENCE_MS)
    click(page, "На головну")
    click(page, "Мої ігри")
    expect(page.locator(".scores b")).to_have_text(["2", "1"])
    expect(page.locator(".game")).to_contain_text("із запису")

    click(page, "Поділитися")
    click(page, "Найкраща хвилина")
    with page.expect_download(timeout=GAME_PATIENCE_MS) as saved:
        page.get_by_role("link", name="Зберегти файл").click(timeout=GAME_PATIENCE_MS)
    with av.open(saved.value.path()) as film:
        assert film.duration > av.time_base
