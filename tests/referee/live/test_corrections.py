"""Correcting a game in a real browser: each control does what it says, and its effect stays in view."""

import threading
from contextlib import closing
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from referee.live.output import OutputWorker
from referee.live.store import GameStore
from referee.record.events import Order
from referee.record.writing import RecordWriter
from referee.seeing.game_recorder import GameRecorder
from tests.referee.lines import doubt, game, line, play, press, ruling, take, text_of, wins
from tests.referee.live.pages import PHONE, button, expect_scores, visit
from tests.referee.live.reviews import review
from tests.referee.live.tables import eventually
from tests.referee.seeing.sightings import ANN, BOB, OPTIONS, card, closed, moved, pressed, table, two_rounds
from tests.referee.video.filmed import film

TWO = {"players": ("Ann", "Bob")}
BOXES = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"


def saved(folder, *rounds, **head):
    (folder / "game.jsonl").write_text(text_of(*rounds, head=game(**TWO | head)), "utf-8")
    return folder


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Ann presses with both hands at once. Bob's right hand starts early, and he takes what is not his."""
    sightings = [
        table(),
        card(1, "key duck pear", early_hands=((BOB, "right"),)),
        closed(3, pressed(2, ANN, "key"), pressed(2.02, ANN, "duck", "left")),
        *(moved(3.5, token, BOB) for token in ("key", "duck", "bell")),
    ]
    strict = replace(OPTIONS, strict=True)
    return film(tmp_path_factory.mktemp("crowded"), sightings, 5.0, options=strict)[0].parent


def test_a_recordings_video_comes_before_its_misplaced_tokens_and_no_dot_covers_another(page, crowded):
    with review(crowded) as (url, _):
        visit(page, url)
        expect(page.locator("#video output")).to_have_text("-0.300 s")
        for size in (page.viewport_size, PHONE):
            page.set_viewport_size(size)
            expect(page.locator(".screen")).to_be_in_viewport(ratio=1)
            assert (
                page.locator(".astray").first.bounding_box()["y"]
                > page.locator(".screen").bounding_box()["y"]
            )
            dots = page.locator("#timeline button").evaluate_all(BOXES)
            assert len(dots) == 4
            for one, other in combinations(dots, 2):
                assert max(abs(one["x"] - other["x"]), abs(one["y"] - other["y"])) >= one["width"] - 1


def test_the_free_hand_is_never_a_spent_one(page, crowded):
    with review(crowded) as (url, store):
        visit(page, url)
        page.locator("#timeline [data-on=duck]").click()
        page.get_by_label("The pressed token").select_option("pear")
        expect(button(page, "Ann pressed it")).to_be_disabled()
        expect(page.locator("#adding")).to_contain_text("Ann has no free hand")
        page.locator("[name=hand]").select_option("left")
        expect(button(page, "Ann pressed it")).to_be_enabled()
        page.locator("[name=hand]").select_option("")
        button(page, "Bob pressed it").click()
        expect_scores(page, 2, 1)
        assert store.snapshot.record.events[-1].hand == "left"
        assert "lifted" not in {flag.kind for flag in store.snapshot.outcome.rounds[0].flags}
        button(page, "Undo the last correction").click()
        expect_scores(page, 2, 0)


def test_a_missed_round_starts_from_the_holdings_of_its_time_and_is_added_once(page, tmp_path):
    with review(saved(tmp_path, wins("Ann", "key"), wins("Bob", "key", "pear"))) as (url, store):
        visit(page, url)
        page.get_by_text("Add a missed round").click()
        form = page.locator("#missed")
        for when, held in (("0", ([], [])), ("2", ([], ["key", "pear"])), ("1", (["key"], []))):
            form.locator("select").select_option(when)
            for player, tokens in zip(TWO["players"], held, strict=True):
                assert (
                    sorted(form.locator(f"[data-holder={player}] [data-token]").all_inner_texts()) == tokens
                )
        button(form, "duck").click()
        button(form, "Ann").click()
        waiting = []
        page.route("**/api/correct*", lambda route: waiting.append(route))
        button(form, "Add the round").dblclick()
        eventually(lambda: page.evaluate("1") and waiting)
        waiting[0].continue_()
        expect_scores(page, 1, 2)
        expect(form.locator("form")).to_be_hidden()
        assert len(waiting) == 1
        (added,) = store.snapshot.outcome.missed_rounds
        assert (added.after, added.awards) == (1, {"duck": "Ann"})


def test_no_notice_contradicts_who_was_set_to_hold_a_token(page, tmp_path):
    rounds = play("key", press("Ann", "key"), then=[take("Ann", "key")]), play("duck")
    with review(saved(tmp_path, *rounds)) as (url, store):
        visit(page, url)
        page.get_by_text("Set who holds what").click()
        board = page.locator("#holdings")
        for token, scores in (("key", (0, 1)), ("pear", (0, 2))):
            button(board, token).click()
            button(board, "Bob").click()
            expect_scores(page, *scores)
        expect(page.locator(".astray")).to_have_count(0)
        assert not store.snapshot.outcome.misplaced


@pytest.mark.parametrize("size", [PHONE, {"width": 1366, "height": 768}])
def test_undo_is_in_view_after_an_answer_about_an_earlier_round(page, tmp_path, size):
    page.set_viewport_size(size)
    with review(saved(tmp_path, play("key", doubt("key")), wins("Bob", "pear"))) as (url, _):
        visit(page, url)
        button(page.locator("#question"), "Ann").click()
        expect_scores(page, 1, 1)
        undo = button(page, "Undo the last correction")
        expect(undo).to_be_in_viewport(ratio=1)
        undo.click()
        expect_scores(page, 0, 1)
        expect(undo).to_have_count(0)


def test_a_correction_that_is_outranked_says_so_where_it_is_seen(page, tmp_path):
    with review(saved(tmp_path, wins("Ann", "key"), ruling(1, "key", "Ann"))) as (url, _):
        visit(page, url)
        page.locator("#presses-1 summary").click()
        page.locator("#presses-1 button").last.click()
        for part in ("#undo", "#round"):
            expect(page.locator(part)).to_contain_text("A person's ruling on that token outranks this")
        expect(page.locator("#undo")).to_be_in_viewport()


def test_settling_a_race_leaves_it_on_show_and_points_to_the_next(page, tmp_path):
    presses = [press(who, "key") for who in TWO["players"]]
    presses += [press(who, "pear", 2, "left") for who in TWO["players"]]
    with review(saved(tmp_path, play("key pear", *presses))) as (url, _):
        visit(page, url)
        for token, scores in (("key", (1, 0)), ("pear", (2, 0))):
            expect(page.locator("#finish header .token")).to_have_text(token)
            button(page.locator("#finish"), "Ann was first").click()
            expect_scores(page, *scores)
            expect(page.locator("#finish header")).to_have_text(f"{token} Ann takes it")
            if token == "key":
                page.get_by_role("link", name="still has a close call").click()


@pytest.mark.parametrize(
    ("chance", "underneath", "told"),
    [
        (0.99, True, "Bob's fingers are underneath"),
        (0.99, False, "Bob, by 30 ms"),
        (0.7, False, "Too close to call; Bob is likelier (70%)"),
    ],
)
def test_a_photo_finish_says_what_decided_names_each_hand_and_opens_on_its_proof(
    page, tmp_path, chance, underneath, told
):
    recorder = GameRecorder(tmp_path, OPTIONS)
    recorder.note(two_rounds()[:3])
    recorder.writer.append(Order(2.067, "key", "Bob", "Ann", chance, underneath))
    with review(tmp_path) as (url, _):
        visit(page, url)
        finish = page.locator("#finish")
        expect(finish.get_by_text(told)).to_be_in_viewport()
        expect(finish.locator(".finish-frames text")).to_have_text(["Bob", "Ann"])
        expect(finish.locator("output")).to_have_text("+67")
        finish.locator("[data-step='-1']").click()
        button(page, "Ann was first").first.click()
        expect_scores(page, 1, 0)
        expect(finish.locator("output")).to_have_text("+67")
        expect(finish.locator("input")).to_have_value("4")


def test_a_spectators_phone_has_the_scores_above_a_question(page, tmp_path):
    page.set_viewport_size(PHONE)
    tie = press("Ann", "pear"), press("Bob", "pear")
    with review(saved(tmp_path, play("key pear", doubt("key"), *tie)), lan=True) as (url, _):
        visit(page, url)
        expect(page.locator("#question")).to_be_visible()
        expect(page.locator(".scores")).to_be_in_viewport(ratio=1)


def test_a_doubt_about_a_whole_round_is_asked_token_by_token_until_none_is_left(page, tmp_path):
    with review(saved(tmp_path, play("key pear", doubt()))) as (url, _):
        visit(page, url)
        for token, player in (("key", "Ann"), ("pear", "Bob")):
            expect(page.locator("#question header .token")).to_have_text(token)
            button(page.locator("#question"), player).click()
        expect_scores(page, 1, 1)
        expect(page.locator("#question")).to_be_hidden()
        expect(page.locator("main")).not_to_contain_text("not refereed")
        expect(page.locator("#round")).not_to_contain_text("Doubt")


def test_an_unfinished_judging_says_so_and_leads_to_my_games(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOSE_HOME_PAGE", "http://127.0.0.1:8736/")
    with review(saved(tmp_path, wins("Ann", "key"), expects_end=True)) as (url, store):
        visit(page, url)
        expect(page.locator("h1")).to_contain_text("Not judged to the end")
        offer = page.get_by_role("link", name="Finish it")
        expect(offer).to_have_attribute("href", "http://127.0.0.1:8736/games")
        with (tmp_path / "game.jsonl").open("a") as record:
            record.write('{"type": "end"}\n')
        store.refresh()
        expect(page.locator("h1")).to_have_text("Review")


def test_corrections_that_queue_up_bring_one_new_replay(tmp_path, monkeypatch):
    written, busy = [], threading.Event()
    monkeypatch.setattr("referee.live.output.write_replay", written.append)
    with closing(OutputWorker()) as output:
        store = GameStore(output.note)
        store.follow(RecordWriter.open(saved(tmp_path, wins("Ann", "key")) / "game.jsonl"))
        output.later(busy.wait)
        for player in ("Bob", "Ann") * 5:
            store.correct(line("ruling", round=1, token="key", player=player))
        busy.set()
    assert written == [tmp_path / "game.jsonl"]
