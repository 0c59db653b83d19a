"""The whole way, from pictures: a practice in a browser, a game after it, and its report in the benchmark."""

import pytest
from playwright.sync_api import expect

from benchmarks.reports import measure_reports
from tests.referee.live.pages import button, expect_scores, visit
from tests.referee.live.tables import ANN, BOB, eventually
from tests.referee.practice.players import FilmedPlayers, follow_the_page, view_of

NAMES = ["Оля", "Тарас"]


@pytest.mark.slow
def test_simulated_players_pass_the_test_and_then_play(page, tmp_path, monkeypatch):
    # Fewer steps keep the film short.
    monkeypatch.setattr("referee.practice.steps.CARDS", 1)
    monkeypatch.setattr("referee.practice.steps.RACES", 2)
    monkeypatch.setattr("referee.practice.steps.TASKS_OF_A_PLAYER", {})
    players, out = FilmedPlayers(), tmp_path / "out"
    with players.at_table(out, monkeypatch, players=None) as table:
        visit(page, f"{table.url}?lang=uk")
        page.locator("#setup [name=name]").first.click()
        page.keyboard.type("\n".join(NAMES))
        eventually(lambda: [player.name for player in table.game.store.status.options.players] == NAMES)
        players.wait(1)
        for seat in (ANN, BOB):
            expect(page.locator("h1")).to_have_text(f"{NAMES[seat]}, натисніть Лося")
            players.press("moose", seat)
        expect(page.locator("h1")).to_contain_text("відкрийте картку")
        learnt = table.game._table.pipeline.watcher.table.tokens
        follow_the_page(page, table, players, NAMES)
        steps = view_of(table).steps
        assert [step.mark for step in steps] == ["unchecked"] + ["right"] * 6, "\n".join(map(str, steps))
        assert {players.token_at(learnt[token].centre) for token in steps[0].seen.card} == {*players.cards[0]}
        button(page, "Так").click()
        expect(page.locator("h1")).to_have_text("Стіл пройшов перевірку")
        page.get_by_text("Зберегти звіт").click()
        with page.expect_download() as download:
            page.locator("#practice-report a").click()
        download.value.save_as(tmp_path / "reports" / "practice.zip")
        assert not out.exists()

        players.clear_the_pile()
        button(page, "Грати").click()
        eventually(lambda: view_of(table) is None)
        players.wait(1.5)
        players.turn(read_s=0.2)
        players.press(players.cards[-1][0], BOB)
        players.wait(1.5)
        expect_scores(page, 0, 1)
        assert table.result()["scores"] == {"Оля": 0, "Тарас": 1}
        assert table.result()["rounds"][0]["flags"] == []
    assert measure_reports(tmp_path / "reports")["counts"] == {
        "practice: cards": {"right": 1},
        "practice: hovers": {"right": 2},
        "practice: presses": {"right": 2},
        "practice: races": {"right": 2},
        "reports judged": {"right": 1},
    }
