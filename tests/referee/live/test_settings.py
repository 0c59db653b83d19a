"""Changing the variant, the Moose and the seats in the review."""

import httpx
import pytest
from playwright.sync_api import expect

from referee import judge_video
from samples.film import Film
from samples.script import Look, Rules, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from tests.referee.lines import game, play, press, text_of, wins
from tests.referee.live.pages import button, expect_scores, visit
from tests.referee.live.reviews import review
from tests.referee.live.tables import eventually


def test_the_moose_and_the_rules_are_changed_without_a_recording(page, tmp_path):
    rounds = wins("Ann", "key"), play("duck", press("Ann", "pear"), press("Bob", "duck"))
    (tmp_path / "game.jsonl").write_text(text_of(*rounds, head=game(("Ann", "Bob"), moose_unclear=True)))
    with review(tmp_path) as (url, _):
        visit(page, url)
        page.get_by_role("link", name="Point it out").click()
        button(page, "This is the Moose: pear").click()
        expect_scores(page, 0, 1)
        expect(page.locator("#settings")).not_to_contain_text("not yet clear")
        page.get_by_label("The Moose rule").uncheck()
        expect_scores(page, 1, 1)
        expect(page.locator("#settings")).to_contain_text("need the game's whole recording")
        assert httpx.post(f"{url}api/judge-again", json={}, trust_env=False).status_code == 409


@pytest.mark.slow
def test_other_seats_have_the_recording_judged_again(page, tmp_path):
    players = ScriptedPlayer("Ann", 6), ScriptedPlayer("Bob", 12)
    played = ScriptedRound(("key", "duck", "cat"), (ScriptedPress("Ann", "key", 1.0),))
    script = Script(players, (played,), rules=Rules(cards="dark"), look=Look(sway_deg=0, fps=15))
    Film(script).write_video(tmp_path / "game.mp4")
    judge_video(tmp_path / "game.mp4", tmp_path / "out", players="Ann@12,Bob@6")
    with review(tmp_path / "out") as (url, store):
        store.correct({"type": "fix_game", "strict": True})
        visit(page, url)
        expect_scores(page, 0, 1)
        page.get_by_text("Variant, Moose and seats").click()
        expect(page.locator("[name=card_side]")).to_have_value("dark")
        page.locator("[data-player=Ann]").select_option(label="6 o’clock")
        button(page, "Judge the recording again").click()
        expect(page.locator("#problem")).to_contain_text("same seat")
        page.locator("[data-player=Bob]").select_option(label="12 o’clock")
        button(page, "Judge the recording again").click()
        expect(page.locator("#judging")).to_be_visible()
        expect(page.locator("#judging")).to_be_hidden(timeout=600_000)
        store.refresh()
        eventually(lambda: store.snapshot.outcome.scores == {"Ann": 1, "Bob": 0})
        assert (store.snapshot.outcome.game.strict, store.snapshot.outcome.game.card_side) == (True, "dark")
