"""Slips' codes, cameras, the clock, check-in and crowds, through the server."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from referee.errors import BadInput
from referee.tournament import cameras, clocks, players, rounds, served_pages, slips
from referee.tournament.client import Heartbeat, TableLink
from referee.tournament.server import TournamentServer
from referee.tournament.state import Variant
from referee.tournament.views import SITE
from tests.referee.tournament.builders import (
    FOUR,
    do,
    enter,
    first_wins,
    numbered,
    record,
    rows,
    seat,
    send,
    start,
    table,
    type_in,
    wins,
    won_by,
)


@pytest.fixture
def hall_of_eight(tmp_path):
    """On a network, so that only a key or a code changes anything."""
    store = start(tmp_path, numbered(8))
    seat(store)
    site = TournamentServer(store, port=0, lan=True)
    with site.serving(), httpx.Client(base_url=site.server.url, trust_env=False, timeout=60) as web:
        yield store, site, web


def slip(store, number=1):
    return slips.SLIP_PREFIX + slips.code_of(store.read(), table(store, number))


def report(scores, **more):
    return {"players": list(scores), "tokens": list(map(str, scores.values())), **more}


def at_desk(store, web, **fields):
    return web.post("/api/desk", json=fields, params={"key": store.keys().organiser})


def states(web):
    return re.findall(r'class="badge now (\w+)"', web.get("/projector?show=seating").text)


def test_only_the_organisers_slips_carry_codes(hall_of_eight):
    store, _, web = hall_of_eight
    assert slip(store, 2) in web.get("/slips", params={"key": store.keys().organiser}).text
    assert not any(
        slips.SLIP_PREFIX in web.get(page).text for page in ("/slips", "/", "/projector", "/round-1")
    )


def test_a_slips_scores_wait_for_the_desk_which_accepts_what_it_saw(hall_of_eight):
    store, _, web = hall_of_eight
    seated = table(store).players
    web.post(slip(store), json=report(first_wins(seated)))
    seen = table(store).report.id
    web.post(slip(store), json=report(first_wins(seated[::-1])))
    assert (wins(store), states(web)) == ({}, ["reported", "playing"])
    assert "changed meanwhile" in at_desk(store, web, action="accept", round=1, table=1, entry=seen).text
    at_desk(store, web, action="accept", round=1, table=1, entry=table(store).report.id)
    assert (wins(store), states(web)) == ({seated[-1]: 1}, ["done", "playing"])


def test_accepting_by_itself_never_replaces_a_result_or_takes_an_early_stop(hall_of_eight):
    store, _, web = hall_of_eight
    do(store, rounds.set_auto_accept, True)
    first, second = table(store).players, table(store, 2).players
    for order in (first, first[::-1]):
        web.post(slip(store), json=report(first_wins(order)))
    assert wins(store) == {first[0]: 1} and table(store).report
    web.post(slip(store, 2), json=report(dict.fromkeys(second, 1), stopped=True))
    assert table(store, 2).entry is None
    do(store, clocks.call_time, table(store, 2))
    web.post(slip(store, 2), json=report(dict.fromkeys(second, 2), stopped=True))
    assert table(store, 2).outcome and not table(store, 2).report


def test_a_code_can_do_nothing_else(hall_of_eight):
    store, _, web = hall_of_eight
    before, own, other = store.read(), slip(store), report(first_wins(table(store, 2).players))
    code = own.rpartition("/")[2]
    assert web.post(own, json=other).status_code == 400
    assert web.post(own.replace("1-1-", "1-2-"), json=other).status_code == 400
    assert web.post(own, json={"action": "unseat"}).status_code == 400
    assert web.post(own, content=b" " * 20_000).status_code == 413
    for key in (code, code.rpartition("-")[2]):
        assert web.post("/api/desk", json={"action": "unseat"}, params={"key": key}).status_code == 403
        assert web.put("/api/table/1", headers={"authorization": f"Bearer {key}"}).status_code == 403
    assert store.read() == before


def test_a_table_cannot_flood_the_history(hall_of_eight, monkeypatch):
    store, _, web = hall_of_eight
    monkeypatch.setattr("referee.tournament.results.MOST_REPORTS_A_TABLE", 2)
    first = table(store).players[0]
    sent = [
        web.post(slip(store), json=report(first_wins(table(store).players) | {first: n})) for n in (7, 8, 7)
    ]
    assert [answer.status_code for answer in sent] == [200, 200, 400]


def test_a_code_dies_with_its_round_and_with_its_seating(hall_of_eight):
    store, _, web = hall_of_eight
    taken_back = slip(store)
    do(store, rounds.unseat)
    tables, played = seat(store), slip(store)
    assert (web.get(taken_back).status_code, web.get(played).status_code) == (410, 200)
    for seated in tables:
        type_in(store, first_wins(seated))
    seat(store)
    assert web.get(played).status_code == 410
    assert "round is over" in web.post(played, json=report(first_wins(tables[0][::-1]))).text


def test_cameras_get_free_tables_and_the_desk_moves_them(hall_of_eight, tmp_path):
    store, site, web = hall_of_eight
    address = f"{site.server.url}?key={store.keys().tables}"
    one, other = (TableLink(address, 0, print, tmp_path / name) for name in "ab")
    assert [link.assignment().table for link in (one, other)] == [1, 2]
    at_desk(store, web, action="movecamera", camera=store.read().cameras[0].id, table=2)
    assert one.assignment().players == table(store, 2).players and other.assignment().table == 1
    assert TableLink(address, 0, print, tmp_path / "a").assignment().table == 2
    at_desk(store, web, action="movecamera", camera=store.read().cameras[0].id, table=0)
    assert one.assignment().players == ()


def test_each_state_of_a_camera_table_is_shown(hall_of_eight, tmp_path, monkeypatch):
    store, site, web = hall_of_eight
    link = TableLink(f"{site.server.url}?key={store.keys().tables}", 2, print, tmp_path)
    scores = dict(zip(link.assignment().players, (5, 0, 1, 0), strict=True))
    assert states(web) == ["playing", "setting_up"]
    for more, state in [({}, "playing"), ({"question": True}, "question"), ({"connected": False}, "lost")]:
        link.report(Heartbeat(round=1, table=2, scores=scores, **more))
        assert states(web) == ["playing", state]
    link.report(Heartbeat(round=1, table=2, scores=scores))
    assert re.findall(r'class="running"[^>]*>(\d+)', web.get("/projector").text) == ["5", "0", "1", "0"]
    monkeypatch.setattr(cameras, "CAMERA_LOST_AFTER_S", -1)
    assert states(web) == ["playing", "lost"]


def test_the_clock_runs_pauses_and_calls_time(one_table, monkeypatch):
    def at(now_s):
        monkeypatch.setattr("referee.tournament.clocks.time", type("Time", (), {"time": lambda: now_s}))
        told = cameras.assignment(one_table.read(), 1, now_s)
        return told.left_s, told.clock_runs, told.time_called

    assert at(1000) == (None, False, False)
    do(one_table, clocks.start, 10)
    assert at(1100) == (500, True, False)
    do(one_table, clocks.pause, True)
    assert at(2000) == (500, False, False)
    do(one_table, clocks.pause, False)
    assert (at(2499), at(2600)) == ((1, True, False), (0, True, True))
    with pytest.raises(BadInput, match="from 1 to 600"):
        do(one_table, clocks.start, 0)


def test_a_stopped_game_counts_only_once_time_is_called(one_table):
    unfinished = ["Cleo", "Cleo", "Ann"]
    assert send(one_table, record(FOUR, unfinished), stopped=True) == ["set_aside_early"]
    do(one_table, clocks.call_time, table(one_table))
    assert send(one_table, record(FOUR, [*unfinished, "Cleo"]), stopped=True) == ["entered"]
    assert wins(one_table) == {"Cleo": 1} and not table(one_table).set_aside


def test_a_game_in_another_variant_waits_for_the_desk(one_table):
    do(one_table, rounds.set_variant, Variant(strict=True))
    assert send(one_table, won_by("Ann", FOUR, id="a")) == ["set_aside_variant"]
    with_a_head_start = won_by("Cleo", FOUR, id="c", strict=True, head_starts={"Cleo": 0.3})
    assert send(one_table, with_a_head_start) == ["set_aside_variant"]
    assert send(one_table, won_by("Bob", FOUR, id="b", strict=True)) == ["entered"]


def test_round_1_seats_those_who_checked_in_and_the_others_can_still_come(tmp_path):
    store = start(tmp_path, FOUR)
    for name in ("Ann", "Bob"):
        do(store, players.check_in, name)
    do(store, players.join, "Eve")
    assert sorted(seat(store)[0]) == ["Ann", "Bob", "Eve"] and rows(store)["Dan"].dropped
    do(store, players.join, "Dan", now=True)
    assert "Dan" in table(store).players


def test_everyone_who_counts_as_checked_in_is_seated(tmp_path):
    store = start(tmp_path, [*FOUR, "Eve"])
    do(store, players.skip, "Bob")
    do(store, players.drop, "Cleo")
    for name in ("Ann", "Bob", "Eve"):
        do(store, players.check_in, name)
    do(store, players.join, "Cleo")
    do(store, players.drop, "Eve")
    here = [player.name for player in store.read().players if player.is_here]
    assert sorted(seat(store)[0]) == here == ["Ann", "Bob", "Cleo"]


def test_a_replay_has_the_rosters_names_its_place_and_its_winner(one_table, served):
    enter(one_table, record(["Bob", "Ann", "P3", "P4"], ["P3", "P3", "Ann"]), names=tuple(FOUR), stopped=True)
    do(one_table, players.rename, "Cleo", "Клео")
    html = httpx.get(served.server.url + "replay-1", trust_env=False, timeout=60).text
    assert "Клео" in re.search(r"<h1>.*?</h1>", html, re.DOTALL)[0]
    assert "Cup · Round 1 · table 1" in html and 'href="/round-1"' in html
    assert (
        "most tokens win: Клео 2, Bob 1, Ann 0, Dan 0" in html
        and "(2)" not in html.partition("<body")[2][:3000]
    )


@pytest.mark.parametrize("page", ["standings?lang=uk", "projector", "slips", "desk", "history", "replay-1"])
def test_viewers_who_arrive_together_share_one_rendering(one_table, served, monkeypatch, page):
    def counted(function):
        return lambda *arguments, **options: renderings.append(page) or function(*arguments, **options)

    renderings = []
    monkeypatch.setattr(SITE, "render", counted(SITE.render))
    monkeypatch.setattr(served_pages, "replay_page", counted(served_pages.replay_page))
    enter(one_table, won_by("Ann", FOUR))
    with (
        httpx.Client(base_url=served.server.url, trust_env=False, timeout=60) as web,
        ThreadPoolExecutor(20) as pool,
    ):
        for expected, name in enumerate(("Anna", "Hanna"), start=1):
            do(one_table, players.rename, next(iter(wins(one_table))), name)
            (html,) = set(pool.map(lambda _: web.get(page).text, range(20)))
            assert name in html and len(renderings) == expected
