"""The phone's page in a Chromium that is made to behave as an iPhone, and the page with the QR code."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from referee.phone.receiving import CAMERA_PREFIX, PhoneSite, phone_access
from referee.web.access import Access
from referee.web.server import Server
from tests.referee.home.homes import started_home
from tests.referee.live.tables import PATIENCE_S, eventually
from vision.sources.phone import PhoneCamera

PATIENCE_MS = 1000 * PATIENCE_S
IPHONE = """
Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." });
window.recorders = [];
const start = MediaRecorder.prototype.start;
MediaRecorder.prototype.start = function (pieceMs) {
  recorders.push(Object.assign(this, { pieceMs }));
  return start.call(this, pieceMs);
};
let [stream, isAllowed] = [null, true];
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async ({ audio, video }) => {
  window.askedFor = [video.width.ideal, video.frameRate.ideal];
  if (!(isAllowed ||= window.event?.type === "click")) throw new DOMException("", "NotAllowedError");
  return (stream = await open({ video: { width: 320, height: 240, frameRate: 10 }, audio }));
};
window.mute = (kinds) => {
  for (const track of stream.getTracks().filter((each) => each.muted !== kinds.includes(each.kind))) {
    Object.defineProperty(track, "muted", { value: !track.muted, configurable: true });
    track.dispatchEvent(new Event(track.muted ? "mute" : "unmute"));
  }
};
window.lockForAMinute = () => {
  isAllowed = false;
  for (const value of [true, false]) {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }
};
"""


@pytest.fixture
def iphone(browser):
    """A browser counts this computer as secure without a certificate."""
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    access, server = phone_access(), Server(Access(), 0)
    with (
        PhoneCamera() as camera,
        server.serving(PhoneSite(camera, access, lambda: None, lambda: False).app()),
        closing(browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags)) as phone,
    ):
        page, faults = phone.new_page(locale="uk-UA", viewport={"width": 360, "height": 740}), []
        page.on("pageerror", faults.append)
        page.add_init_script(IPHONE)
        page.goto(f"{server.url.rstrip('/')}{CAMERA_PREFIX}{access.key}")
        expect_state(page, "filming")
        yield page
    assert not faults


def expect_state(page, state):
    expect(page.locator("body")).to_have_attribute("data-state", state, timeout=PATIENCE_MS)


def takes(page):
    """Of each, whether it goes on, and how many tracks it has."""
    return page.evaluate("recorders.map((r) => [r.state === 'recording', r.stream.getTracks().length])")


def test_a_call_ends_the_take_and_a_new_one_follows(iphone):
    assert iphone.evaluate("recorders[0].pieceMs") > 1000
    iphone.evaluate("mute(['audio', 'video'])")
    assert takes(iphone) == [[False, 2]]
    expect_state(iphone, "interrupted")
    iphone.evaluate("mute(['audio'])")
    expect_state(iphone, "filming")
    expect(iphone.locator("#no-sound")).to_be_visible()
    iphone.evaluate("mute([])")
    eventually(lambda: takes(iphone) == [[False, 2], [False, 1], [True, 2]])


def test_the_phone_films_as_the_computer_asks_and_slows_down_if_it_stays_behind(iphone, monkeypatch):
    assert iphone.evaluate("askedFor") == [1920, 60]
    expect(iphone.locator("#chosen")).to_contain_text("1920×1080 і 60 к/с")
    monkeypatch.setattr("referee.phone.receiving.BEHIND_FOR_S", 0)
    monkeypatch.setattr(PhoneCamera, "behind_s", 5.0)
    expect(iphone.locator("#chosen")).to_contain_text("30 к/с", timeout=PATIENCE_MS)
    eventually(lambda: takes(iphone) == [[False, 2], [True, 2]])
    assert iphone.evaluate("askedFor") == [1920, 30]


def test_after_a_long_lock_one_tap_films_again(iphone):
    iphone.evaluate("lockForAMinute()")
    expect_state(iphone, "lapsed")
    iphone.get_by_role("button", name="Знімати цим телефоном").click()
    expect_state(iphone, "filming")


def test_the_qr_code_can_be_cancelled(browser, tmp_path):
    with started_home(tmp_path) as home, closing(browser.new_page(locale="uk-UA")) as page:
        page.set_default_timeout(5 * PATIENCE_MS)
        started = home.post("play", camera="phone")
        page.goto(home.url.rstrip("/") + started.json()["go"])
        page.locator(".pairing").get_by_role("button", name="Скасувати").click()
        page.wait_for_url(f"{home.url}play")
        eventually(lambda: home.http.get("/api" + started.json()["go"]).json()["state"] == "done")
        assert not list(tmp_path.glob("games/*"))
