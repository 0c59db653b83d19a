"""Working the organiser's desk in a browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

from referee.tournament.server import TournamentServer

PATIENCE_MS = 60_000
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@contextmanager
def new_page(browser, locale="en", **device):
    """Any script error, broken policy or alert fails the test."""
    with browser.new_context(locale=locale, **device) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, trouble = context.new_page(), []
        page.on("pageerror", trouble.append)
        page.on("console", lambda line: "Content Security" in line.text and trouble.append(line.text))
        page.on("dialog", lambda dialog: (dialog.type == "alert" and trouble.append(dialog), dialog.accept()))
        yield page
        assert trouble == []


@contextmanager
def at_the_desk(page, store, address="desk", port=0):
    site = TournamentServer(store, port)
    with site.serving():
        page.goto(site.server.url + address)
        yield site


def agree(page, button):
    page.get_by_role("dialog").get_by_role("button", name=button, exact=True).click()


def press(page, button, answer, within=None, asks=None):
    """`asks` is the button that answers the question which must come up."""
    page.evaluate("document.querySelector('#said').replaceChildren()")
    (within or page).get_by_role("button", name=button, exact=True).click()
    if asks:
        agree(page, asks)
    expect(page.locator("#said")).to_contain_text(answer)


def tool(page, title):
    panel = page.locator("details", has=page.locator("summary", has_text=title))
    if panel.get_attribute("open") is None:
        panel.locator("summary").click()
    return panel


def card_of(page, name):
    return page.locator(".card", has=page.get_by_label(name, exact=True))


def fill(page, scores):
    for name, tokens in scores.items():
        page.get_by_label(name, exact=True).fill(str(tokens))
    return card_of(page, name)


def type_scores(page, scores, button="Save", answer="entered", asks=None):
    press(page, button, answer, within=fill(page, scores), asks=asks)


def choose_game(page, record, names=""):
    panel = tool(page, "Enter a recorded game")
    file = {"name": "game.jsonl", "mimeType": "text/plain", "buffer": record}
    panel.get_by_label("Or only the record in it").set_input_files(file)
    panel.get_by_label("If the record has other names").fill(names)
