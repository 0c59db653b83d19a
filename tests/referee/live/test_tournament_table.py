from referee.live.choices import seat_in_order
from referee.seats import parse_players
from referee.tournament.client import TableLink
from referee.tournament.server import TournamentServer
from tests.referee.live.tables import eventually
from tests.referee.tournament.builders import FOUR, rows, seat, start


def test_players_come_from_the_tournament_and_the_game_and_its_correction_go_back(
    open_table, tmp_path_factory
):
    hall = tmp_path_factory.mktemp("hall")
    store = start(hall, FOUR)
    first, second, *_ = seated = seat(store)[0]
    site = TournamentServer(store, port=0)
    link = TableLink(site.tables_link, 1, print, hall / "outbox")
    with site.serving(), link, open_table(players=None, link=link) as table:
        table.play_to_anns_win()
        assert list(table.result()["scores"]) == seated
        eventually(lambda: "has entered the game" in table.http.get("/").text)
        assert rows(store)[first].wins == 1
        table.post("correct", type="ruling", round=1, token="key", player=second)
        eventually(lambda: store.read().current.tables[0].outcome.scores[second] == 1)


def test_a_tournaments_players_take_known_seats_or_sit_evenly():
    known = parse_players("Bob@3,Ann@9")
    assert seat_in_order(["Ann", "Bob"], known) == known
    assert seat_in_order(["Cleo", "Dan"], known) == parse_players("Cleo@3,Dan@9")
    assert seat_in_order(FOUR, known) == parse_players("Ann@6,Bob@9,Cleo@12,Dan@3")
