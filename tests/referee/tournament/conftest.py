import pytest

from referee.cli import main
from referee.tournament.server import TournamentServer
from tests.referee.tournament.builders import FOUR, seat, start
from tests.referee.tournament.desks import new_page


@pytest.fixture
def one_table(tmp_path):
    """Ann, Bob, Cleo and Dan, seated for round 1."""
    store = start(tmp_path, FOUR)
    seat(store)
    return store


@pytest.fixture
def tournament(capsysbinary):
    """Runs `moose tournament ...`, expects a status, and returns what it printed."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ending:
            main(["tournament", *map(str, arguments)])
        out, err = (text.decode() for text in capsysbinary.readouterr())
        assert ending.value.code == status, err
        return err if status else out

    return run


@pytest.fixture
def served(one_table):
    site = TournamentServer(one_table, port=0)
    with site.serving():
        yield site


@pytest.fixture
def page(browser):
    with new_page(browser) as page:
        yield page
