import numpy as np
import pytest

from tests.referee.live.pages import watched_page
from tests.referee.live.tables import live_table
from tests.vision.sources.mjpeg import MjpegServer


@pytest.fixture
def stream():
    with MjpegServer([np.full((360, 640, 3), 80, np.uint8)], rate_hz=25) as server:
        yield server


@pytest.fixture
def open_table(stream, tmp_path, monkeypatch):
    return lambda **choices: live_table(stream.url, tmp_path, monkeypatch, **choices)


@pytest.fixture
def table(open_table):
    with open_table() as table:
        yield table


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page
