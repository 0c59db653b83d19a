import re
import shutil
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from referee.account import account
from referee.errors import BadInput
from referee.labels import ruled_in
from referee.record.events import CatchUp, Order, Ruling, Undo, VoidRound
from referee.record.evidence import EvidenceReader
from referee.replay.finish import render_finish
from referee.replay.hands import LABEL_HEIGHT, hand_labels
from referee.replay.layout import score_chart
from referee.replay.page import write_replay
from referee.rules.game import rule
from referee.seats import Player
from referee.seeing.game_recorder import GameRecorder
from tests.referee.lines import outcome_of, play, press
from tests.referee.record.test_reading import FORMAT_1
from tests.referee.seeing.sightings import ANN, BOB, OPTIONS, card, closed, pressed, table, two_rounds

HOSTILE = "</script><img src=x onerror=\"document.title='ha'\">{{7*7}}"


@pytest.fixture
def visit(browser):
    """Opens a file with no network, and fails on any script error or request for another file."""
    context = browser.new_context(offline=True, locale="en-GB")
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


def judged(out, options=OPTIONS):
    recorder = GameRecorder(out, options)
    recorder.note(two_rounds())
    return recorder.writer


def test_a_round_shows_its_pictures_presses_and_rules(tmp_path, visit):
    page = visit(write_replay(judged(tmp_path).path))
    second = page.locator("#round-2")
    expect(page.locator(".chart polyline")).to_have_count(2)
    expect(second.locator(".table-picture text")).to_have_text(["1", "2", "3"])
    expect(second.locator(".presses td.number")).to_contain_text(["1.000", "1.200", "1.300"])
    expect(second.locator(".penalty")).to_contain_text(
        "Bob is late on the Moose, which costs 1 token, and returns key."
    )
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_a_photo_finish_steps_through_its_frames(tmp_path, visit):
    finish = visit(write_replay(judged(tmp_path).path)).locator("#round-1 .finish")
    expect(finish.locator("strong")).to_have_text("Bob, by 30 ms", use_inner_text=True)
    expect(finish.locator(".finish-wave")).to_be_visible()
    cursor = finish.locator(".finish-cursor").get_attribute("x1")
    finish.get_by_role("button", name="Later frame").click()
    expect(finish.locator("img:visible")).to_have_attribute("alt", "+33")
    assert float(finish.locator(".finish-cursor").get_attribute("x1")) > float(cursor)
    finish.get_by_role("slider").press("Home")
    finish.get_by_role("button", name="Earlier frame").click()
    expect(finish.locator("output")).to_have_text("-67")


@pytest.mark.parametrize(("button", "heading"), [("English", "Round 1"), ("Українська", "Раунд 1")])
def test_each_language_fits_a_phone_and_names_stay_text(tmp_path, visit, button, heading):
    players = Player(HOSTILE, 6), Player("Ж" * 100, 12)
    page = visit(write_replay(judged(tmp_path, replace(OPTIONS, players=players, source=HOSTILE)).path))
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name=button).click()
    expect(page.locator("#round-1 h2")).to_have_text(heading, use_inner_text=True)
    expect(page.locator("#players")).to_contain_text(HOSTILE)
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_corrections_are_marked_in_a_page_without_pictures(tmp_path, visit):
    writer = judged(tmp_path)
    writer.append(Ruling(1, "key", "Ann"), VoidRound(2), Undo())
    shutil.rmtree(tmp_path / "game.evidence")
    page = visit(write_replay(writer.path))
    expect(page.locator("#round-1 .correction")).to_contain_text("Ruled: Ann was first on key.")
    expect(page.locator("#round-2 .correction.undone")).to_contain_text("The round is void.")
    expect(page.locator("#round-1 .finish-interval")).to_have_count(2)
    assert page.locator("img").count() == 0


def test_a_finish_stands_alone_for_other_pages(tmp_path):
    outcome, evidence = rule(judged(tmp_path).record), EvidenceReader(tmp_path / "game.evidence")
    assert render_finish(outcome, 1, "key", evidence).count("<img") == 5
    assert render_finish(outcome, 2, "pear", evidence) == ""


def test_broken_and_foreign_evidence_is_left_out_and_newer_is_refused(tmp_path):
    game_id, folder = judged(tmp_path).record.game.id, tmp_path / "game.evidence"
    assert (EvidenceReader(folder, game_id).card(1).at_s, EvidenceReader(folder, "another").card(1)) == (
        1,
        None,
    )
    for broken in ('{"format": 1', '{"x":' + "[" * 100_000, '{"format": 1, "game": null, "picture": "<b>"}'):
        (folder / "round-001.json").write_text(broken)
        assert EvidenceReader(folder).round(1) is None
    (folder / "round-001.json").write_text('{"format": 2}')
    with pytest.raises(BadInput, match="Upgrade"):
        EvidenceReader(folder).round(1)


def test_evidence_of_format_1_keeps_opening():
    evidence = EvidenceReader(FORMAT_1.with_suffix(".evidence"), "0123456789abcdef")
    assert (evidence.table().token_px, evidence.card(1).at_s) == (40, 2.5)
    assert evidence.round(1).finishes[0].sound_peaks == (0, 1, 0.25)


def test_the_chart_ends_on_the_score_after_catching_up(tmp_path):
    writer = judged(tmp_path)
    writer.append(CatchUp(2, dict.fromkeys(writer.record.game.tokens, "Bob")))
    outcome = rule(writer.record)
    chart = score_chart(outcome, 0, 0, 400, 200)
    assert outcome.scores != outcome.rounds[-1].scores
    assert [line.end[1] for line in chart.lines] == [chart.y(score) for score in outcome.scores.values()]


def test_numbered_players_are_translated_on_the_page_and_for_a_film(tmp_path, visit):
    writer = judged(tmp_path, replace(OPTIONS, players=(Player("Player 1", 6), Player("Player 2", 12))))
    page = visit(write_replay(writer.path))
    for language, wanted, unwanted in (("en", "Player 2", "Гравець"), ("uk", "Гравець 2", "Player")):
        page.evaluate("(language) => (document.documentElement.lang = language)", language)
        text = page.locator("body").inner_text()
        assert (wanted in text, unwanted in text) == (True, False)
        assert ruled_in(writer.record, language).rounds[0].awards == {"key": wanted}


def test_a_missed_round_counts_in_the_page_and_the_account(tmp_path, visit):
    writer = judged(tmp_path)
    writer.append(CatchUp(1, {"duck": "Ann", "bell": "Ann"}, missed_round=True))
    page, outcome = visit(write_replay(writer.path)), rule(writer.record)
    expect(page.locator(".round .scores b")).to_have_text(["0", "1", "2", "1", "3", "0"])
    expect(page.locator(".verdict")).to_contain_text("Rounds: 3")
    chart = score_chart(outcome, 0, 0, 400, 200)
    assert [float(point.split(",")[0]) for point in chart.lines[0].points.split()] == [
        chart.x(number) for number in (0, 1, 1.5, 2)
    ]
    assert re.findall("Score: (.*)", account(outcome).plain) == [
        "Ann 0, Bob 1",
        "Ann 2, Bob 1",
        "Ann 3, Bob 0",
    ]


@pytest.mark.parametrize(
    ("first", "second", "underneath", "verdict", "bars"),
    [("Ann", "Bob", True, "Ann's fingers are underneath", 0), ("Bob", "Ann", False, "Bob, by 30 ms", 2)],
)
def test_a_finish_names_the_hands_and_opens_on_its_proof(
    tmp_path, visit, first, second, underneath, verdict, bars
):
    recorder = GameRecorder(tmp_path, OPTIONS)
    presses = (pressed(at_s, seat, "key") for at_s, seat in ((2, BOB), (2.03, ANN)))
    recorder.note([table(), card(1, "key"), closed(3, *presses)])
    recorder.writer.append(Order(2.067, "key", first, second, 0.97, underneath))
    finish = visit(write_replay(recorder.writer.path)).locator(".finish")
    expect(finish.locator("strong")).to_have_text(verdict, use_inner_text=True)
    expect(finish.locator("img:visible")).to_have_attribute("alt", "+67")
    expect(finish.locator(".finish-interval")).to_have_count(bars)
    expect(finish.locator(".finish-curve")).to_have_count(0)
    ann, bob = (
        finish.locator(".finish-frames text", has_text=name).bounding_box() for name in ("Ann", "Bob")
    )
    assert bob["y"] + bob["height"] < ann["y"]  # Bob sits at the top
    expect(finish.locator(".finish-tag")).to_be_visible()
    finish.get_by_role("button", name="Earlier frame").click()
    expect(finish.locator(".finish-tag")).to_be_hidden()


def test_the_labels_of_neighbours_stay_apart_and_within_the_picture():
    seats = {"Ann": 5.5, "Bob": 6, "Cleo": 6.5}
    outcome = outcome_of(play("key", *(press(name, "key", place=[630, 350]) for name in seats)), seats=seats)
    labels = hand_labels(outcome, outcome.rounds[0].calls[0], (520, 240, 640, 360), (640, 360), 11)
    assert [label.player for label in labels] == list(seats)
    assert all(0.1 < share < 0.9 for label in labels for share in label.centre)
    assert all(abs(a.centre[1] - b.centre[1]) >= LABEL_HEIGHT for a, b in combinations(labels, 2))
