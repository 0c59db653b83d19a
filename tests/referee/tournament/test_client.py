import json
import queue
from concurrent.futures import ThreadPoolExecutor

import pytest

from referee.errors import BadInput
from referee.tournament import parcel
from referee.tournament.client import TableLink
from referee.tournament.server import TournamentServer
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    numbered,
    rows,
    ruling,
    seat,
    start,
    tables,
    won_by,
)

PATIENCE_S = 60


def game_folder(folder, record):
    (folder / "game.evidence").mkdir(parents=True, exist_ok=True)
    (folder / "game.jsonl").write_bytes(record)
    (folder / "game.evidence" / "table.json").write_text(json.dumps({"format": 1}))
    (folder / "game.evidence" / "whole-video.mp4").write_bytes(b"stays at the table")
    return folder


def link_to(site, tmp_path, say=print, table=1):
    return TableLink(site.tables_link, table, say, tmp_path / "outbox")


def test_a_table_fetches_its_players_and_sends_its_game_with_its_evidence(one_table, served, tmp_path):
    link = link_to(served, tmp_path)
    assert list(link.assignment().players) == tables(one_table)[0]
    link.send(game_folder(tmp_path / "game", won_by("Cleo", FOUR, id="a")))
    link.flush()
    assert (link.status, link.unsent(), rows(one_table)["Cleo"].wins) == ("entered", [], 1)
    assert one_table.history()[-1].who == "table 1 (127.0.0.1)"
    with one_table.reading() as db:
        assert [name for name, _ in parcel.stored_evidence(db, 1)] == ["table.json"]


def test_a_held_game_is_settled_by_the_tables_correction(one_table, served, tmp_path):
    link = link_to(served, tmp_path)
    for more, status in [((), "held"), ((ruling(13, "Bob"),), "entered")]:
        link.send(game_folder(tmp_path / "game", decided_by_a_close_call(FOUR, *more)))
        link.flush()
        assert link.status == status
    assert rows(one_table)["Bob"].wins == 1


def test_a_game_withdrawn_at_the_desk_can_be_sent_again(one_table, served, tmp_path, tournament, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sending = ("send", served.tables_link, game_folder(tmp_path / "game", won_by("Bob", FOUR)), "--table", 1)
    tournament(*sending)
    tournament("withdraw", one_table.path, "--table", 1)
    assert "entered: Bob 7" in tournament(*sending) and rows(one_table)["Bob"].wins == 1


def test_a_game_outlasts_an_outage_and_a_restart_of_both_ends(one_table, tmp_path):
    site, said = TournamentServer(one_table, port=0), queue.Queue()
    with site.serving():
        seated = link_to(site, tmp_path).assignment()
    with link_to(site, tmp_path) as link:
        assert link.assignment() == seated
        link.send(game_folder(tmp_path / "game", won_by("Dan", FOUR)))
    assert len(link.unsent()) == 1
    with link_to(site, tmp_path, said.put) as link:
        assert "will be sent again" in said.get(timeout=PATIENCE_S)
        with TournamentServer(one_table, site.server.port).serving():
            assert "entered: Dan 7" in said.get(timeout=PATIENCE_S)
    assert (link.unsent(), rows(one_table)["Dan"].wins) == ([], 1)


def test_twenty_tables_at_once_each_sending_twice_count_once(tmp_path):
    store = start(tmp_path, numbered(80))
    seat(store)
    site = TournamentServer(store, port=0)

    def play(number):
        link = link_to(site, tmp_path, table=number)
        players = link.assignment().players
        for _ in range(2):
            link.send(game_folder(tmp_path / f"table-{number}", won_by(players[0], players)))
            link.flush()
        return players[0]

    with site.serving(), ThreadPoolExecutor(20) as pool:
        winners = set(pool.map(play, range(1, 21)))
    assert {name for name, row in rows(store).items() if row.wins} == winners
    assert {row.games for row in rows(store).values()} == {1}
    assert [event.kind for event in store.history()].count("entered") == 20


def test_a_wrong_key_is_refused_and_the_game_is_kept(one_table, served, tmp_path):
    link = TableLink(served.public_link + "?key=abc123", 1, print, tmp_path)
    link.send(game_folder(tmp_path / "game", won_by("Ann", FOUR)))
    for attempt in (link.assignment, link.flush):
        with pytest.raises(BadInput, match="key is wrong"):
            attempt()
    assert (len(link.unsent()), rows(one_table)["Ann"].games) == (1, 0)


def test_a_game_waits_while_the_server_cannot_use_its_file(one_table, served, tmp_path):
    link = link_to(served, tmp_path)
    link.send(game_folder(tmp_path / "game", won_by("Ann", FOUR)))
    moved = one_table.path.rename(tmp_path / "elsewhere")
    with pytest.raises(BadInput, match="no tournament file"):
        link.flush()
    moved.rename(one_table.path)
    link.flush()
    assert rows(one_table)["Ann"].wins == 1


def test_a_refused_game_is_kept_and_does_not_block_the_next(one_table, served, tmp_path):
    link = link_to(served, tmp_path)
    link.send(game_folder(tmp_path / "friendly", won_by("Zed", ["Zed", "Ann"])))
    link.send(game_folder(tmp_path / "game", won_by("Ann", FOUR)))
    link.flush()
    assert rows(one_table)["Ann"].wins == 1
    assert len(list(tmp_path.glob("outbox/*/*.refused"))) == 1


def test_the_send_command_delivers_a_game(one_table, served, tmp_path, tournament, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = game_folder(tmp_path / "game", won_by("Bob", FOUR))
    assert "entered: Bob 7" in tournament("send", served.tables_link, folder, "--table", 1)
    assert "Nothing waits" in tournament("send", served.tables_link, "--table", 1)
