import re
import shutil

import pytest

from tests.referee.home.homes import started_home
from tests.referee.live.conftest import stream
from tests.referee.live.tables import PATIENCE_S

__all__ = ["stream"]


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    with started_home(tmp_path_factory.mktemp("Дані з пробілом")) as home:
        yield home


@pytest.fixture
def home(shared_home):
    """With no games, and with nothing left running afterwards."""
    yield shared_home
    for job in re.findall(r'href="/jobs/(\w+)"', shared_home.http.get("/").text):
        shared_home.post("stop", id=job)
    shutil.rmtree(shared_home.data / "games", ignore_errors=True)


@pytest.fixture
def page(browser):
    """In Ukrainian. Fails its test if a script does."""
    with browser.new_context(viewport={"width": 1366, "height": 768}, locale="uk-UA") as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert not faults
