from playwright.sync_api import expect

from tests.referee.live.pages import visit
from tests.referee.live.tables import BOB, eventually
from tests.referee.season.clubs import save


def test_a_personal_best_is_announced_after_the_game_and_withdrawn_with_its_round(table, page, tmp_path):
    save(tmp_path / "earlier" / "1", "2026-03-02", "Ann", "Cleo", reaction_s=1.2)
    save(tmp_path / "earlier" / "2", "2026-03-02", "Bob", "Cleo", reaction_s=0.7)
    visit(page, table.url)
    table.play((BOB, "lamp", 0.9))
    assert table.game.store.status.bests == ()
    table.play_to_anns_win()
    expect(page.locator(".new-best")).to_have_text(["A personal best: Ann, 1000 ms from card to press."])
    eventually(lambda: page.evaluate("spoken")[-2:] == ["Ann wins!", "Ann: a personal best!"])
    table.post("correct", type="void_round", round=5)
    expect(page.locator(".new-best")).to_have_count(0)
