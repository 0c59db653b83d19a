"""The review in a real browser: the video, names, sharing, and the controls that correct a round."""

import re
import shutil

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from referee.named_sets import remembered
from tests.referee.lines import game, play, press, text_of, wins
from tests.referee.live.pages import PHONE, button, expect_scores, visit
from tests.referee.live.reviews import SHADE_SHOWN, downloaded, review, tap_token
from tests.referee.live.tables import ANN, eventually
from tests.referee.video.filmed import film, film_from, recording, shade
from vision.sources.video import Video


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """Its key and its duck have only numbers."""
    folder = film(tmp_path_factory.mktemp("filmed"))[0].parent
    for path in (folder / "game.jsonl", *folder.glob("*/*.json")):
        path.write_bytes(path.read_bytes().replace(b'"key"', b'"t02"').replace(b'"duck"', b'"t04"'))
    return folder


@pytest.fixture
def folder(filmed, tmp_path):
    return shutil.copytree(filmed, tmp_path / "game")


def open_round(page, url, number):
    visit(page, f"{url}?round={number}")
    expect(page.locator("#video output")).to_have_text("-0.300 s")


def expect_frame(page, since_card, at_s):
    expect(page.locator("#video output")).to_have_text(since_card)
    eventually(lambda: abs(page.evaluate(SHADE_SHOWN) - shade(at_s)) <= 4)


def test_a_copied_clip_is_shown_upright_and_frame_by_frame(page, tmp_path):
    with Video(recording(tmp_path / "phone.mp4", turn=90)) as video:
        film_from(video, tmp_path)
    with review(tmp_path) as (url, _):
        open_round(page, url, 2)
        expect(page.locator("#video video")).to_have_js_property("videoWidth", 240)
        button(page, "Ann presses moose at 1000 ms").click()
        for back, since_card in enumerate(("+1.000 s", "+0.967 s", "+0.933 s", "+0.900 s")):
            expect_frame(page, since_card, 6 - back / 30)
            page.keyboard.press("ArrowLeft")


def test_the_video_plays_and_steps_by_frames_with_what_has_happened_drawn_on(page, folder):
    with review(folder) as (url, _):
        open_round(page, url, 2)
        badges = page.locator("#drawn g.come")
        button(page, "Ann presses moose at 1000 ms").click()
        expect_frame(page, "+1.000 s", 6)
        expect(badges).to_have_count(1)
        expect(page.locator(".said .come")).to_have_text("Ann is safe · Ann, by 200 ms")
        page.keyboard.press("ArrowLeft")
        expect_frame(page, "+0.967 s", 6 - 1 / 30)
        expect(badges).to_have_count(0)
        button(page, "One frame on").click(click_count=2)
        expect_frame(page, "+1.033 s", 6 + 1 / 30)
        page.get_by_label("Speed").select_option("0.25")
        page.locator(".screen").press("Space")
        expect(page.locator("#video video")).to_have_js_property("playbackRate", 0.25)
        expect(badges).to_have_count(3)
        page.get_by_role("link", name="Round 1").click()
        expect_frame(page, "-0.300 s", 0.7)


@pytest.mark.parametrize("by", ["touch", "keyboard"])
def test_a_missed_press_is_added_on_its_frame(page, folder, by):
    page.set_viewport_size(PHONE)
    with review(folder) as (url, store):
        open_round(page, url, 2)
        button(page, "Bob presses moose at 1200 ms").click()
        if by == "touch":
            tap_token(page, "pear")
            button(page, "Bob pressed it").click()
        else:
            page.get_by_label("The pressed token").select_option("pear")
            button(page, "Bob pressed it").press("Enter")
        expect_scores(page, 0, 1)
        added = store.snapshot.record.events[-1]
        assert (added.round, added.token, added.hand) == (2, "pear", "left")
        assert (added.at_s, added.margin_s) == pytest.approx((6.2 - 1 / 60, 1 / 60), abs=5e-4)
        expect(page.locator("#timeline [data-on=pear]")).to_have_count(2)
        expect_frame(page, "+1.200 s", 6.2)
        page.get_by_label("The pressed token").select_option("pear")
        page.locator("#video").get_by_label("Frame", exact=True).fill("0")
        expect(button(page, "Bob pressed it")).to_be_disabled()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_players_and_tokens_are_named_and_no_id_is_ever_shown(page, folder):
    (folder / "tokens.mooseset").write_text("a set")
    with review(folder) as (url, store):
        open_round(page, url, 1)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        read_out = re.sub("/url: .*", "", page.locator("main").aria_snapshot())
        assert re.findall(r"\bt0\d\b", read_out + page.locator("main").inner_text()) == []
        page.get_by_label("Name for Ann").fill("Bob")
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text("already called")
        expect(page.get_by_label("Name for Ann")).to_have_value("Ann")
        page.get_by_label("Name for Ann").fill(" Оля ")
        page.keyboard.press("Enter")
        expect(page.locator(".scores h2 bdi")).to_have_text(["Оля", "Bob"])
        expect(page.get_by_label("Name for Bob")).to_be_focused()
        page.get_by_label(re.compile("Name for .* top left")).fill("<b>ключ")
        page.keyboard.press("Enter")
        expect(page.locator("#round")).to_contain_text("<b>ключ, 30 ms ahead of Оля")
        eventually(lambda: [names["t02"] for _, names in remembered()] == ["<b>ключ"])
        button(page.locator("#names"), "↶ Undo").last.click()
        expect(page.locator(".scores h2 bdi")).to_have_text(["Ann", "Bob"])
        assert store.snapshot.outcome.token_names["t02"] == "<b>ключ"


def test_two_quick_taps_on_the_card_both_hold_and_each_can_be_undone(page, folder):
    page.set_viewport_size(PHONE)
    with review(folder) as (url, store):
        open_round(page, url, 2)
        held = []
        page.route("**/api/correct*", lambda route: held.append(route))
        page.get_by_text("Correct the card").click()
        picker = page.locator("#round .picker")
        button(picker, "pear").click()
        button(picker, "bell").click()
        top = picker.bounding_box()["y"]
        for number in range(2):
            eventually(lambda number=number: page.evaluate("1") and held[number:])
            held[number].continue_()
        expect(page.locator("#round .amended")).to_have_count(2)
        assert store.snapshot.outcome.rounds[1].card == ("moose", "bell")
        assert picker.bounding_box()["y"] == pytest.approx(top, abs=2)
        page.unroute("**/api/correct*")
        button(page.locator("#round"), "↶ Undo").first.click()
        expect(button(picker, "pear")).to_have_attribute("aria-pressed", "true")
        assert store.snapshot.outcome.rounds[1].card == ("moose", "pear", "bell")


def test_on_a_phone_the_rounds_come_first_and_a_photo_finish_comes_into_view(page, folder):
    page.set_viewport_size(PHONE)
    with review(folder) as (url, _):
        open_round(page, url, 2)
        expect(page.get_by_role("link", name="Round 1")).to_be_in_viewport(ratio=1)
        page.get_by_role("link", name="Photo finish").click()
        expect(page.locator("#finish .finish-frames")).to_be_in_viewport(ratio=1)


def test_back_and_a_change_of_language_stay_on_the_round(page, folder):
    with review(folder) as (url, _):
        visit(page, url)
        for number in (1, 2):
            page.get_by_role("link", name=f"Round {number}").click()
            expect(page.locator("#round h2")).to_have_text(f"Round {number}")
        page.go_back()
        expect(page.locator("#round h2")).to_have_text("Round 1")
        page.get_by_role("link", name="Українська").click()
        expect(page.locator("#round h2")).to_have_text("Раунд 1")


def test_rounds_after_a_win_that_is_brought_forward_stay_on_show(page, tmp_path):
    six = wins("Ann", "key", "pear"), wins("Ann", "duck", "bell"), wins("Ann", "boot", "fir")
    rounds = *six, wins("Bob", "axe"), play("cup", press("Bob", "cup"))
    (tmp_path / "game.jsonl").write_text(text_of(*rounds, head=game()), "utf-8")
    with review(tmp_path) as (url, _):
        visit(page, f"{url}?round=4")
        button(page, "Ann was first").click()
        page.get_by_role("link", name="Round 5, after the end").click()
        expect(page.locator("#round")).to_contain_text("came after the end of the game")
        page.goto(f"{url}replay")
        expect(page.locator("#round-5")).to_contain_text("after the end")


def test_a_photo_finish_is_saved_from_the_page_and_a_failure_is_told(page, folder, tmp_path):
    with review(folder) as (url, _):
        open_round(page, url, 1)
        button(page, "Save as a picture").click()
        assert Image.open(downloaded(page, tmp_path / "finish.jpg")).width == 1260
        button(page, "This call was wrong").click()
        expect(page.locator("#export")).to_contain_text("whoever is in view or talking is in it")
        button(page, "Write the report").click()
        expect(page.locator("#export [role=alert]")).to_contain_text(
            "Judge the recording again", timeout=60_000
        )


def test_a_spectator_can_watch_but_have_nothing_made(folder):
    with (
        review(folder, lan=True) as (url, store),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        assert http.get(f"/clips/{store.snapshot.tag}/1.mp4").headers["content-type"] == "video/mp4"
        assert http.get("/clips/another/1.mp4").status_code == 404
        assert http.post("/make", json={"kind": "video"}).status_code == 403


def test_a_live_rounds_clip_is_served_only_once_the_round_is_over(table):
    table.turn("key")
    tag = table.game.store.snapshot.tag
    eventually(lambda: table.game.feed.camera.latest.at_s > 1)
    table.game._videos.end_game(table.game.store.snapshot)
    assert table.game.store.snapshot.clips.index(1)
    assert table.http.get(f"/clips/{tag}/1.mp4").status_code == 404
    table.press((ANN, "key", 1.0))
    assert table.http.get(f"/clips/{tag}/1.mp4").status_code == 200
    refused = table.post("correct", type="add_press", round=1, player="Bob", hand="left", token="key", at=500)
    assert (refused.status_code, "outside the round" in refused.text) == (400, True)
