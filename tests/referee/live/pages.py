"""A browser page whose faults fail the test, and whose sounds are written down."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.referee.live.tables import PATIENCE_S, eventually

PHONE = {"width": 360, "height": 740}

# A test machine has no voices. `voices` holds each one's language, and whether it is on the device.
RECORD_SOUND = """
window.voices = [["en-US", true], ["uk-UA", true]];
window.spoken = [];
window.speakers = new Set();
window.notes = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => voices.map(([lang, localService]) => ({ lang, localService }));
speechSynthesis.speak = (utterance) => {
  if (!utterance.text) return;
  spoken.push(utterance.text);
  speakers.add(`${utterance.voice?.lang} ${utterance.voice?.localService ? "local" : "online"}`);
  utterance.onend();
};
window.OscillatorNode = class extends OscillatorNode {
  start(at) { notes.push(Math.round(this.frequency.value)); super.start(at); }
};
"""


@contextmanager
def watched_page(browser):
    """Fails its test if a script does, or if the page asks anything of another host."""
    with browser.new_context(viewport={"width": 1366, "height": 768}, locale="en") as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        context.add_init_script(RECORD_SOUND)
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request", lambda sent: re.match(r"http(?!://127\.0\.0\.1:)", sent.url) and faults.append(sent)
        )
        yield page
    assert not faults, faults


def visit(page, url):
    page.goto(url)
    page.locator("body[data-stage]").wait_for()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_scores(page, *scores):
    expect(page.locator(".score")).to_have_text([str(score) for score in scores])


def expect_spoken(page, *texts):
    eventually(lambda: len(page.evaluate("spoken")) >= len(texts))
    assert page.evaluate("spoken") == list(texts)


def set_hidden(page, is_hidden):
    """A headless browser never hides a tab by itself."""
    page.evaluate(
        """(value) => {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }""",
        is_hidden,
    )
