"""Chimes and voices in a real browser, on devices with and without a voice."""

import pytest
from playwright.sync_api import expect

from tests.referee.live.pages import button, expect_scores, expect_spoken, set_hidden, visit
from tests.referee.live.tables import ANN, BOB, eventually

# As Edge on Windows: English on the device, and Ukrainian only through its maker's servers.
WINDOWS = 'voices = [["en-US", true], ["uk-UA", false]];'
# Speech is dropped until `speak` has been called inside a tap.
IPHONE = """() => {
  const speak = speechSynthesis.speak;
  let isAllowed = false;
  speechSynthesis.speak = (utterance) => (isAllowed ||= window.event?.type === "click") && speak(utterance);
}"""
FIRST_CHIME, SECOND_CHIME = [523, 784], [392, 262]


@pytest.fixture
def family(open_table):
    with open_table(players="Оля@6,Тарас@12") as table:
        yield table


def listen(page, url):
    visit(page, url)
    page.locator("h1").click()
    expect(page.locator("#wake")).to_be_hidden()


def race(table, token, first=BOB):
    table.play((first, token, 1.0), (1 - first, token, 1.042))


def test_a_local_ukrainian_voice_follows_the_winners_chime(page, family):
    listen(page, f"{family.url}?lang=uk")
    race(family, "key")
    expect_spoken(page, "key: Тарас раніше.", "Відкриває Тарас.")
    assert page.evaluate("[notes, [...speakers]]") == [SECOND_CHIME, ["uk-UA local"]]
    expect(page.locator("#no-voice")).to_be_hidden()


def test_each_round_is_told_in_full_for_those_who_ask(page, table):
    listen(page, table.url)
    page.locator("#voices summary").click()
    page.get_by_label("Tell each round in full").check()
    listen(page, table.url)
    race(table, "key")
    expect_spoken(page, "key: Bob, by 42 milliseconds.", "Bob 1.")


def test_an_iphone_speaks_after_any_tap(page, family):
    visit(page, family.url)
    page.evaluate(IPHONE)
    page.locator("h1").click()
    race(family, "key")
    eventually(lambda: page.evaluate("spoken.length"))


def test_without_a_ukrainian_voice_the_page_says_so_and_chimes(page, family):
    page.add_init_script(WINDOWS)
    listen(page, f"{family.url}?lang=uk")
    expect(page.locator("#no-voice")).to_contain_text("немає українського голосу")
    expect(page.locator("#no-voice")).to_be_visible()
    race(family, "key")
    eventually(lambda: page.evaluate("notes") == SECOND_CHIME)
    race(family, "pear", first=ANN)
    eventually(lambda: page.evaluate("notes") == SECOND_CHIME + FIRST_CHIME)
    assert page.evaluate("spoken") == []


@pytest.mark.parametrize(
    ("offer", "speaker", "call"),
    [
        ("Говорити англійською", "en-US local", "key: Taras first."),
        ("Онлайн-голос: імена отримає", "uk-UA online", "key: Тарас раніше."),
    ],
)
def test_another_voice_is_used_once_it_is_asked_for(page, family, offer, speaker, call):
    page.add_init_script(WINDOWS)
    visit(page, f"{family.url}?lang=uk")
    page.get_by_role("button", name=offer).click()
    expect(page.locator("#no-voice")).to_be_hidden()
    listen(page, family.url)
    race(family, "key")
    eventually(lambda: call in page.evaluate("spoken"))
    assert page.evaluate("[...speakers]") == [speaker]


def test_a_chime_can_be_heard_before_the_game(page, table):
    listen(page, table.url)
    button(page, "Hear this player's chime").last.click()
    eventually(lambda: page.evaluate("notes") == SECOND_CHIME)


@pytest.mark.parametrize("path", ["", "overlay"])
def test_a_hidden_tab_drops_its_stream_and_catches_up_in_silence(page, table, path):
    page.add_init_script("localStorage.setItem('sound', 'off')")
    page.goto(table.url + path)
    changes = table.game.store.changes
    eventually(lambda: changes.viewers == 1)
    set_hidden(page, True)
    eventually(lambda: changes.viewers == 0)
    race(table, "key")
    set_hidden(page, False)
    expect(page.locator("li strong")).to_have_text(["0", "1"])


def test_only_the_tab_that_is_heard_stays_connected_while_hidden(page, table):
    listen(page, table.url)
    set_hidden(page, True)
    race(table, "key")
    expect_spoken(page, "key: Bob first.", "Next: Bob.")

    other = page.context.new_page()
    listen(other, table.url)
    eventually(lambda: table.game.store.changes.viewers == 1)
    table.play((ANN, "pear", 1.0))
    expect_spoken(other, "Next: Ann.")
    set_hidden(page, False)
    expect_scores(page, 1, 1)
    assert len(page.evaluate("spoken")) == 2
