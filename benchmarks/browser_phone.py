"""A real Chromium as the phone: its fake camera and microphone film a clip. The tests use it too."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import BrowserType, Page

CAMERA_WARM_UP_S = 2  # the camera runs for a moment before the recorder does
TAIL_S = 40  # the fake camera starts its file again at the end, which would be a second game
# Notes when each recorder starts, and how many bytes they have made.
WATCH_RECORDERS = """
window.recorders = { startedAt: [], bytes: 0 };
const start = MediaRecorder.prototype.start;
MediaRecorder.prototype.start = function (...given) {
  this.addEventListener("dataavailable", ({ data }) => (recorders.bytes += data.size));
  recorders.startedAt.push(Date.now() / 1000);
  return start.apply(this, given);
};
"""


@dataclass(frozen=True)
class FakeFootage:
    """What the fake devices play. Chromium plays Motion JPEG at 30 frames a second."""

    pictures: Path
    sound: Path | None


def scene_of(video: Path, folder: Path, tail_s: float = TAIL_S) -> FakeFootage:
    pictures, sound = folder / "scene.mjpeg", folder / "scene.wav"
    ffmpeg = ["ffmpeg", "-v", "error", "-y", "-i", str(video)]
    still_ends = (
        f"tpad=start_mode=clone:start_duration={CAMERA_WARM_UP_S}:stop_mode=clone:stop_duration={tail_s}"
    )
    subprocess.run([*ffmpeg, "-vf", f"fps=30,{still_ends}", "-q:v", "4", str(pictures)], check=True)
    delayed = ["-af", f"adelay={CAMERA_WARM_UP_S}s:all=1", "-ar", "48000", str(sound)]
    has_sound = subprocess.run([*ffmpeg, *delayed], capture_output=True).returncode == 0
    return FakeFootage(pictures, sound if has_sound else None)


def on_this_computer(link: str) -> str:
    parts = urlsplit(link)
    return parts._replace(netloc=f"127.0.0.1:{parts.port}").geturl()


@contextmanager
def phone_filming(chromium: BrowserType, scene: FakeFootage, locale: str = "uk-UA") -> Iterator[Page]:
    """A blank page of a browser that accepts the certificate and allows the camera."""
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    flags += [f"--use-file-for-fake-video-capture={scene.pictures}"]
    flags += [f"--use-file-for-fake-audio-capture={scene.sound}%noloop"] if scene.sound else []
    with closing(chromium.launch(executable_path=shutil.which("chromium"), args=flags)) as browser:
        size = {"width": 360, "height": 740}
        page = browser.new_context(ignore_https_errors=True, locale=locale, viewport=size).new_page()
        page.add_init_script(WATCH_RECORDERS)
        yield page
