import re

import httpx
import pytest

from referee.house_rules import Handicap
from referee.live.forms import seat_in_order
from referee.seats import parse_players
from referee.tournament import clocks, players, rounds
from referee.tournament.cameras import move
from referee.tournament.client import TableLink
from referee.tournament.server import TournamentServer
from referee.tournament.state import Variant
from tests.referee.live.tables import ANN, BOB, TOKENS, eventually, jpeg, still
from tests.referee.tournament.builders import FOUR, do, numbered, rows, seat, start, wins
from vision.observations import DoubtSeen, TokenMoved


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


@pytest.fixture
def in_the_hall(open_table, tmp_path_factory, monkeypatch):
    """A camera that the desk has put at table 1, before eight players are seated."""
    monkeypatch.setattr("referee.live.tournament_sync.HEARTBEAT_S", 0.1)
    hall = tmp_path_factory.mktemp("hall")
    store = start(hall, numbered(8))
    site = TournamentServer(store, port=0)
    link = TableLink(site.tables_link, 0, print, hall / "outbox")
    with site.serving(), link, open_table(players=None, link=link) as table:
        yield store, table


def seated_at(table):
    return {player.name for player in table.game.store.status.options.players}


def strip(table):
    return table.http.get("/hall").json()["html"]


def test_a_waiting_table_takes_up_the_seating_the_variant_and_a_move(in_the_hall):
    store, table = in_the_hall
    eventually(lambda: "no players for this camera" in strip(table))
    do(store, rounds.set_variant, Variant(card_side="dark", strict=True))
    first, second = seat(store)
    eventually(lambda: seated_at(table) == set(first))
    assert "Cup · Round 1 · table 1" in strip(table) and "dark cards, strict" in strip(table)
    table.post("setup", strict=False)
    eventually(lambda: table.game.store.status.options.strict)
    do(store, move, store.read().cameras[0].id, 2)
    eventually(lambda: seated_at(table) == set(second))
    assert table.game.store.status.options.card_side == "dark"


def test_a_move_spares_the_game_under_way_which_still_counts_at_its_own_table(in_the_hall):
    store, table = in_the_hall
    first, second = seat(store)
    eventually(lambda: seated_at(table) == set(first))
    table.play((ANN, "lamp", 1.0))
    do(store, move, store.read().cameras[0].id, 2)
    eventually(lambda: "To give up this game" in strip(table))
    for pair in (("key", "pear"), ("duck", "cat"), ("star", "boat")):
        table.play((ANN, pair[0], 1.0), (ANN, pair[1], 1.5))
    eventually(lambda: wins(store) == {first[0]: 1} and seated_at(table) == set(second))


def test_a_player_who_never_presses_is_missed_and_a_game_ends_on_time(in_the_hall):
    store, table = in_the_hall
    first, _ = seat(store)
    eventually(lambda: seated_at(table) == set(first))
    for seat_number, token in enumerate(("key", "pear", "duck")):
        assert "not seen here" not in strip(table)
        table.play((seat_number % 2, token, 1.0))
    eventually(lambda: f"not seen here: {first[2]}, {first[3]}." in strip(table))
    do(store, clocks.call_time, store.read().current.tables[0])
    eventually(lambda: "Time is called" in strip(table))
    table.post("time")
    eventually(lambda: wins(store) == {first[0]: 1})
    table.post("correct", type="ruling", round=1, token="key", player=first[1])
    eventually(lambda: wins(store) == {first[1]: 1})


def test_a_doubt_that_decides_the_game_reaches_the_desk_with_its_token_and_frames(in_the_hall):
    store, table = in_the_hall
    first, _ = seat(store)
    eventually(lambda: seated_at(table) == set(first))
    table.turn("key")
    table.see(DoubtSeen(11.0, "hidden", "key", (still(11.0, 30), still(11.1, 60))))
    table.press()
    table.see(TokenMoved(14.0, "key", ANN, (9, 9)))
    for token in TOKENS[2:8]:
        table.play((ANN, token, 1.0))
    eventually(lambda: store.read().current.tables[0].is_held)

    site = TournamentServer(store, port=0)
    with site.serving(), httpx.Client(base_url=site.server.url, trust_env=False) as desk:
        pictures = re.findall(r'<img[^>]* src="(/picture-[^"]+)"', desk.get("/desk").text)
        key_jpeg = jpeg(20 * TOKENS.index("key"))
        assert [desk.get(path).content for path in pictures] == [key_jpeg, jpeg(30), jpeg(60)]
        answer = {"round": 1, "table": 1, "card": 1, "token": "key", "kind": "token", "first": first[ANN]}
        desk.post("/api/desk", json={"action": "rule", **answer}).raise_for_status()
    assert wins(store) == {first[ANN]: 1}


def test_a_table_gets_its_house_rules_from_the_desk_and_its_game_counts(in_the_hall):
    store, table = in_the_hall
    child, rival, *_ = seat(store)[0]
    do(store, players.set_handicap, rival, Handicap(0.5))
    eventually(lambda: f"{rival} has a head start of 0.5 s" in table.http.get("/").text)
    do(store, players.set_handicap, rival, Handicap())
    do(store, rounds.set_variant, Variant(target=1, close_calls="likeliest"))
    do(store, players.set_handicap, child, Handicap(0.3, is_child=True))
    eventually(lambda: f"{child} plays as a child" in table.http.get("/").text)
    assert 'name="target"' not in table.http.get("/").text
    table.play((BOB, "key", 1.0), (ANN, "key", 1.2))
    eventually(lambda: wins(store) == {child: 1})
