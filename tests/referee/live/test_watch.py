import threading

import httpx
import pytest
from playwright.sync_api import expect

from tests.referee.live.pages import PHONE, button, expect_scores, set_hidden, visit
from tests.referee.live.tables import ANN, BOB, DictatedWatcher, eventually


def is_drawing():
    return any(thread.name == "broadcast" for thread in threading.enumerate())


def test_one_button_lets_a_phone_watch_until_it_is_sent_away(table, page, monkeypatch):
    monkeypatch.setattr("referee.web.guests.lan_addresses", lambda: ["127.0.0.1"])
    table.play((BOB, "key", 1.0), (ANN, "key", 1.4))
    visit(page, table.url)
    button(page, "Watch").click()
    expect(page.locator(".guests input")).to_have_value(f"{table.url}overlay/picture?lang=en")
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    link = page.locator(".invitation").get_attribute("href")
    assert not is_drawing()

    phone = page.context.new_page()
    phone.set_viewport_size(PHONE)
    phone.goto(link)
    expect(phone.locator("#broadcast")).to_have_js_property("naturalWidth", 640)
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    set_hidden(phone, True)
    eventually(lambda: not is_drawing())
    phone.get_by_role("link", name="Scores and rounds").click()
    table.play((ANN, "pear", 1.0))
    expect_scores(phone, 1, 1)
    for path, fields in (("pause", {"paused": True}), ("guests", {"admit": False})):
        assert (
            httpx.post(link.replace("watch", f"api/{path}"), json=fields, trust_env=False).status_code == 403
        )

    button(page, "Stop showing").click()
    expect(phone.locator("#offline")).to_be_visible()
    with pytest.raises(httpx.ConnectError):
        httpx.get(link, trust_env=False)
    table.play((ANN, "duck", 1.0))
    expect_scores(page, 2, 1)


def test_the_picture_waits_for_a_card_that_is_seen_but_not_recorded(table, monkeypatch):
    released = []
    monkeypatch.setattr(table.game.broadcast, "judged", lambda *facts: released.append(facts))
    monkeypatch.setattr(DictatedWatcher, "phase", "racing")
    table.see()
    released.clear()
    table.see()
    assert not released
    table.turn("key")
    assert eventually(lambda: released)
