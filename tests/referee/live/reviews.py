"""The review of a game's folder, served in this process."""

from contextlib import closing, contextmanager

from referee.live.output import OutputWorker
from referee.live.routes import table_app
from referee.live.store import GameStore
from referee.record.writing import RecordWriter
from referee.web.access import Access
from referee.web.server import Server

# The mean brightness of the frame that the video really shows, once it has stopped seeking.
SHADE_SHOWN = """async () => {
  const video = document.querySelector("#video video");
  if (video.seeking) await new Promise((done) => video.addEventListener("seeked", done, { once: true }));
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(video, 0, 0, 1, 1);
  return canvas.getImageData(0, 0, 1, 1).data[1];
}"""


@contextmanager
def review(folder, lan=False):
    """Yields the page's address and the desk."""
    server = Server(Access(lan), 0)
    with closing(OutputWorker()) as output:
        store = GameStore(output.note)
        store.follow(RecordWriter.open(folder / "game.jsonl"))
        with server.serving(table_app(store, server.access), store.changes):
            yield server.url, store


def tap_token(page, token):
    """On the video, where the token lies."""
    page.locator("#video .screen").scroll_into_view_if_needed()
    box = page.locator(f"[data-spot='{token}']").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def downloaded(page, path):
    """From the dialog, once its file is made."""
    link = page.locator("#export a[download]")
    link.or_(page.locator("#export [role=alert]")).locator("visible=true").wait_for(timeout=900_000)
    assert link.is_visible(), page.locator("#export [role=alert]").inner_text()
    with page.expect_download() as download:
        link.click()
    download.value.save_as(path)
    page.keyboard.press("Escape")
    return path
