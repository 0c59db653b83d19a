"""`moose start` in a real browser, in Ukrainian, on a computer with no camera."""

import re
import subprocess

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.referee.home.homes import MOOSE, environment, keep_game, started_home
from tests.referee.live.tables import PATIENCE_S, eventually
from tests.vision.sources.mjpeg import MjpegServer

HOSTILE = "<img src=x onerror=alert(1)>\"'{{7*7}}"
PAGES = ("", "play", "judge", "games", "tournament", "print", "rules", "jobs/gone", "games/delete?id=a-live&")


@pytest.fixture
def stream():
    with MjpegServer([np.full((360, 640, 3), 80, np.uint8)], rate_hz=5) as server:
        yield server


def click(page, name):
    target = page.locator("a, button, summary").filter(has_text=name).first
    target.wait_for()
    page.wait_for_load_state()  # a button shows before its script has run
    target.click()


def answers(url):
    try:
        return httpx.get(url, trust_env=False, timeout=PATIENCE_S).is_success
    except httpx.TransportError:
        return False


@pytest.mark.parametrize("language", ["uk", "en"])
def test_every_page_fits_a_phone_in_both_languages(page, home, language):
    keep_game(home.data / "games" / "a-live", (HOSTILE, "Боб" * 30), won=3)
    page.set_viewport_size({"width": 360, "height": 740})
    for name in PAGES:
        page.goto(f"{home.url}{name}{'' if '?' in name else '?'}lang={language}")
        assert bool(re.search("[а-я]", page.locator("h1").inner_text())) == (language == "uk"), name
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name


def test_my_games_are_listed_shared_opened_and_deleted(page, home):
    run = keep_game(home.data / "games" / "a-live", (HOSTILE, "Боб"))
    page.goto(home.url)
    click(page, "Мої ігри")
    expect(page.locator(".scores li")).to_have_text([f"★ {HOSTILE} 7", "Боб 0"])
    expect(page.locator(".game")).to_contain_text("7 раундів")

    click(page, "Поділитися")
    with page.expect_download() as saved:
        click(page, "Зберегти сторінку повтору")
    assert "Боб" in saved.value.path().read_text("utf-8")

    click(page, "Відкрити")
    page.wait_for_url(lambda url: not url.startswith(home.url))
    review = page.url
    expect(page.locator("body")).to_contain_text("Боб")
    click(page, "На головну")
    click(page, "Мої ігри")
    click(page, "Видалити")
    click(page, "Перемістити в кошик")
    expect(page.locator("main")).to_contain_text("Ігор ще немає")
    assert not run.exists()
    assert not answers(review)


def test_a_camera_is_chosen_by_its_picture_and_an_unfinished_game_resumed(page, home, stream):
    keep_game(home.data / "games" / "a-live", won=3)
    pixel = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
    cameras = [
        {"number": stream.url, "name": "Logi", "jpeg": pixel},
        {"number": 1, "name": "B", "jpeg": None},
    ]
    page.route("**/api/cameras*", lambda route: route.fulfill(json=cameras))
    page.goto(f"{home.url}games")
    click(page, "Дограти")
    expect(page.locator(".camera").last).to_contain_text("Немає зображення")
    page.locator(".camera img").click()
    page.wait_for_url(lambda url: not url.startswith(home.url))
    table = page.url
    assert httpx.get(f"{table}api/result", trust_env=False).json()["scores"] == {"Ann": 3, "Bob": 0}
    assert home.post("delete", id="a-live").status_code == 409

    click(page, "На головну")
    click(page, "Зупинити")
    expect(page.locator(".running")).to_have_count(0)
    assert not answers(table)
    assert (home.data / "games" / "a-live" / "replay.html").exists()


def test_a_file_that_is_no_video_gets_its_cause_and_is_listed_until_it_is_deleted(page, home):
    page.goto(f"{home.url}judge")
    page.locator("[type=file]").set_input_files(
        {"name": "Гра.mp4", "mimeType": "video/mp4", "buffer": b"text"}
    )
    page.get_by_role("button", name="Розсудити").click()
    expect(page.locator("main")).to_contain_text("Запис не вдалося розсудити")
    expect(page.locator(".cause")).to_contain_text("Це не відео")
    page.goto(f"{home.url}games")
    expect(page.locator(".game")).to_contain_text("Запис, який ще не розсуджено: Гра.mp4")
    click(page, "Розсудити")
    expect(page.locator(".files").first).to_have_text("Гра.mp4")
    page.get_by_role("button", name="Розсудити").click()
    expect(page.locator(".cause")).to_contain_text("Це не відео")
    page.goto(f"{home.url}games")
    click(page, "Видалити")
    expect(page.locator("main")).to_contain_text("копія запису: Гра.mp4")
    click(page, "Перемістити в кошик")
    expect(page.locator("main")).to_contain_text("Ігор ще немає")
    assert not list(home.data.glob("games/*"))


def test_dropped_files_are_put_in_order_and_can_be_moved(page, home):
    page.goto(f"{home.url}judge")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        for (const name of ["part10.mp4", "part2.mp4", "part1.mp4"])
            dataTransfer.items.add(new File([name], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(page.locator("#files bdi")).to_have_text(["part1.mp4", "part2.mp4", "part10.mp4"])
    page.locator("[data-up]").last.click()
    page.locator("[data-remove]").first.click()
    expect(page.locator("#files bdi")).to_have_text(["part10.mp4", "part2.mp4"])


def test_a_tournament_is_made_and_found_again(page, home):
    page.goto(f"{home.url}tournament")
    page.get_by_label("Назва").fill("Кубок 5/Б")
    page.get_by_role("checkbox").first.uncheck()
    click(page, "Створити")
    page.wait_for_url(lambda url: not url.startswith(home.url))
    expect(page.locator("body")).to_contain_text("Кубок 5")
    page.goto(f"{home.url}tournament")
    expect(page.get_by_role("button", name="Кубок 5")).to_be_visible()


def test_a_tournament_that_the_command_made_is_listed_and_opens(page, home, tmp_path):
    (folder := home.data / "tournaments").mkdir(exist_ok=True)
    (folder / "players.csv").write_text("Ann\nBob\nCleo\n")
    command = [*MOOSE, "tournament", "new", folder / "cup.moose", "--roster", folder / "players.csv"]
    subprocess.run(command, check=True, capture_output=True, env=environment(tmp_path))
    page.goto(f"{home.url}tournament")
    expect(page.get_by_role("button", name="players")).to_have_count(0)
    page.get_by_role("checkbox").last.uncheck()
    click(page, "cup")
    page.wait_for_url(lambda url: not url.startswith(home.url))
    expect(page.locator("body")).to_contain_text("cup")


def test_a_game_that_was_left_for_a_rematch_is_not_offered_to_resume(page, home, stream):
    keep_game(home.data / "games" / "a-live", won=3)
    page.goto(home.outcome(home.post("play", camera=stream.url, resume="a-live"))["link"])
    click(page, "Реванш")
    expect(page.locator(".scores")).to_have_count(0)
    click(page, "На головну")
    click(page, "Зупинити")
    expect(page.locator(".running")).to_have_count(0)
    click(page, "Мої ігри")
    expect(page.locator(".game")).to_contain_text("облишено заради реваншу")
    expect(page.get_by_role("link", name="Дограти")).to_have_count(0)
    assert home.post("play", camera=stream.url, resume="a-live").status_code == 409


def test_a_set_is_printed(page, home):
    page.goto(f"{home.url}print")
    click(page, "PDF для A4")
    with page.expect_download(timeout=5 * PATIENCE_S * 1000) as saved:
        page.get_by_role("link", name="Зберегти файл").click(timeout=5 * PATIENCE_S * 1000)
    assert b"/Lang (uk)" in saved.value.path().read_bytes()


@pytest.mark.parametrize(
    ("path", "fields", "status"),
    [
        ("play", {"camera": " "}, 409),
        ("play", {"camera": 1}, 400),
        ("play", {"camera": "0", "resume": "../x"}, 409),
        ("open", {"id": ".."}, 409),
        ("delete", {"id": ""}, 409),
        ("judge", {"id": "unknown"}, 409),
        ("recordings", {"sizes": []}, 409),
        ("recordings", {"sizes": [60 * 1024**3] * 100}, 409),
        ("recordings", {"sizes": [1] * 100_000}, 413),
        ("tournament", {"name": "../x"}, 409),
        ("print", {"paper": "a0"}, 400),
    ],
)
def test_bad_requests_are_refused_with_a_reason(home, path, fields, status):
    answer = home.post(path, **fields)
    assert (answer.status_code, bool(answer.json()["error"])) == (status, True)


def test_another_site_cannot_press_the_buttons(home):
    assert home.http.post("/api/quit", json={}, headers={"origin": "http://example.org"}).status_code == 403


def test_a_missing_camera_is_told_and_leaves_no_game(home):
    answer = home.post("play", camera="--no such camera")
    assert home.outcome(answer)["state"] == "failed"
    assert re.search("No camera was found|That camera is not there", home.http.get(answer.json()["go"]).text)
    assert not list(home.data.glob("games/*"))


def test_a_second_start_shows_the_first_and_quit_ends_it(page, tmp_path):
    with started_home(tmp_path, flags=()) as home:
        command = [*MOOSE, "start", "--no-browser"]
        second = subprocess.run(command, capture_output=True, env=environment(tmp_path), timeout=PATIENCE_S)
        assert (second.returncode, home.url in second.stderr.decode()) == (0, True)
        page.goto(home.url)
        click(page, "Вийти")
        expect(page.locator("h1")).to_contain_text("Суддю вимкнено")
        assert home.process.wait(PATIENCE_S) == 0


def test_nothing_outlives_a_home_page_that_is_killed(tmp_path):
    keep_game(tmp_path / "games" / "a-live")
    with started_home(tmp_path) as home:
        review = home.outcome(home.post("open", id="a-live"))["link"]
        assert answers(review)
        home.process.kill()
        eventually(lambda: not answers(review))
