import errno
import json
import os

import av
import pytest
import wakepy

from referee.errors import CannotSave
from referee.record.reading import read_record
from referee.result import result_json
from referee.rules.game import rule
from tests.referee.live.tables import ANN, BOB, TOKENS, eventually, live_table, table_seen
from vision.observations import TokenMoved

ADDRESSES = ("/", "/?round=2&finish=duck", "/overlay", "/api/result", "/replay", "/marks", "/picture.jpg")


def on_disk(out):
    return result_json(rule(read_record(out / "game.jsonl")))


def waiting_for(table):
    return table.http.get("/api/status").json()["waiting_for"]


def first_event(table):
    with table.http.stream("GET", "/events") as events:
        return next(line for line in events.iter_lines() if line.startswith("data:"))


def test_before_a_game_the_result_is_empty_and_nothing_is_written(table, tmp_path):
    assert table.result() == {"tokens": {}, "moose": None, "rounds": [], "winners": []}
    assert not list(tmp_path.iterdir())


def test_what_is_shown_is_on_disk(table, tmp_path):
    table.play((BOB, "key", 1.0), (ANN, "key", 1.4))
    assert table.result()["rounds"][0]["awards"] == {"key": "Bob"}
    assert table.result() == on_disk(tmp_path)


def test_nothing_served_depends_on_the_card_until_the_presses_are_in(stream, tmp_path, monkeypatch):
    monkeypatch.setattr("referee.seeing.converter.secrets.token_hex", lambda _: "ab")
    monkeypatch.setattr("referee.seeing.camera.CameraFeed._keep_count", lambda *_: None)
    served = []
    for card in (("duck", "cat"), ("moose", "star", "boat")):
        with live_table(stream.url, tmp_path / card[0], monkeypatch) as table:
            table.play((ANN, "key", 1.0))
            table.turn(*card)
            served.append([table.http.get(path).content for path in ADDRESSES] + [first_event(table)])
            pictures = f"/pictures/{table.game.store.snapshot.tag}/card"
            assert [table.http.get(f"{pictures}/{n}").status_code for n in (1, 2)] == [200, 404]
            guesses = [table.post("correct", type="ruling", round=2, token=t, player="Ann") for t in TOKENS]
            assert len({(guess.status_code, guess.text) for guess in guesses}) == 1
    assert served[0] == served[1]


def test_a_correction_is_appended_and_marked_in_the_replay(table, tmp_path):
    table.play((BOB, "key", 1.0), (ANN, "key", 1.4))
    before = (tmp_path / "game.jsonl").read_bytes()
    assert table.post("correct", type="ruling", round=1, token="key", player="Ann").is_success
    assert table.result()["rounds"][0]["awards"] == {"key": "Ann"}
    assert (tmp_path / "game.jsonl").read_bytes().startswith(before)
    eventually((tmp_path / "replay.html").exists)
    assert "Ruled: Ann was first" in (tmp_path / "replay.html").read_text("utf-8")


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"type": "card", "at": 99, "objects": ["key"]},
        {"type": "ruling", "round": 1, "token": "key", "player": "Nobody here"},
        {"type": "ruling", "round": "1", "token": "key", "player": "Ann"},
        {"type": "void_round", "round": 9},
        {"type": "undo"},
    ],
)
def test_a_bad_correction_is_refused_and_changes_nothing(table, tmp_path, fields):
    table.play((BOB, "key", 1.0))
    before = (tmp_path / "game.jsonl").read_bytes()
    answer = table.post("correct", **fields)
    assert answer.is_client_error and answer.json()["error"]
    assert (tmp_path / "game.jsonl").read_bytes() == before


def test_spectators_change_nothing(open_table):
    with open_table(lan=True) as table:
        table.play((BOB, "key", 1.0))
        for path in ("correct", "pause", "rematch", "setup", "moose", "draw"):
            assert table.http.post(f"/api/{path}", json={"type": "void_round", "round": 1}).status_code == 403
        page = table.http.get("/").text
        assert "data-post" not in page and table.key not in page
        assert table.post("correct", type="void_round", round=1).is_success


@pytest.mark.parametrize("asked_for_a_draw", [False, True])
def test_the_draw_binds_only_those_who_asked_for_it(table, asked_for_a_draw):
    if asked_for_a_draw:
        table.post("draw")
    table.turn("key", by=BOB if table.game.store.status.drawn == "Ann" else ANN)
    table.press((ANN, "key", 1.0))
    assert [flag["kind"] for flag in table.result()["rounds"][0]["flags"]] == [
        "wrong_leader"
    ] * asked_for_a_draw


def test_two_seats_cannot_have_one_name(table):
    assert "same name" in table.post("seat", id=1, name="ANN").json()["error"]


def test_the_set_up_is_fixed_once_play_has_begun(table):
    table.play((ANN, "key", 1.0))
    assert "has begun" in table.post("setup", strict=True).json()["error"]


def test_a_moose_chosen_where_no_token_lies_any_more_does_not_stop_the_game(table):
    table.post("moose", x=600, y=350)
    table.play((ANN, "key", 1.0))
    assert table.result()["moose"] == "moose"


def test_cards_turned_in_a_pause_do_not_count_but_the_open_round_does(table):
    table.turn("key")
    table.post("pause", paused=True)
    table.press((ANN, "key", 1.0))
    table.play((BOB, "pear", 1.0))
    assert waiting_for(table) == "paused"
    table.post("pause", paused=False)
    table.play((BOB, "duck", 1.0))
    assert [ruled["awards"] for ruled in table.result()["rounds"]] == [{"key": "Ann"}, {"duck": "Bob"}]


def test_a_rematch_keeps_the_earlier_game_and_refuses_its_stale_pages(table, tmp_path):
    table.play_to_anns_win()
    first, tag = table.result(), table.game.store.snapshot.tag
    assert table.post("rematch").is_success
    table.rematch_begins()
    table.play((BOB, "key", 1.0))
    assert table.result()["scores"] == {"Ann": 0, "Bob": 1}
    assert on_disk(tmp_path / "earlier" / "1") == first
    assert (tmp_path / "earlier" / "1" / "replay.html").exists()
    assert (
        table.http.post(f"/api/correct?game={tag}", json={"type": "void_round", "round": 1}).status_code
        == 409
    )


def test_the_page_says_where_a_wrongly_taken_token_belongs(table):
    table.play((ANN, "key", 1.0))
    table.see(TokenMoved(15.0, "key", BOB, (9.0, 9.0)))
    assert "On the table: Bob. By the score: Ann." in table.http.get("/").text


@pytest.fixture
def fill_disk(monkeypatch):
    full, sync = [False], os.fsync

    def fsync(descriptor):
        if full[0]:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    return lambda is_full=True: full.__setitem__(0, is_full)


def test_on_a_full_disk_rulings_wait_and_none_is_lost(table, tmp_path, fill_disk):
    table.play((ANN, "key", 1.0))
    fill_disk()
    table.play((BOB, "pear", 1.0))
    assert len(table.result()["rounds"]) == 1
    assert "wait until they can be saved" in table.http.get("/").text
    assert table.post("rematch").status_code == 409
    fill_disk(False)
    eventually(lambda: len(table.result()["rounds"]) == 2)
    assert table.result() == on_disk(tmp_path)


def test_stopping_on_a_full_disk_says_so_and_the_record_opens(open_table, tmp_path, fill_disk):
    with pytest.raises(CannotSave, match="could not be saved"), open_table() as table:
        table.play((ANN, "key", 1.0))
        fill_disk()
        table.play((BOB, "pear", 1.0))
    assert len(on_disk(tmp_path)["rounds"]) == 1


def test_resuming_from_a_camera_after_half_a_line(open_table, tmp_path):
    with open_table() as table:
        table.play((ANN, "key", 1.0))
        table.turn("pear")
    with (tmp_path / "game.jsonl").open("a") as record:
        record.write('{"type": "press", "at": 21')
    with open_table(resume=True, players=None) as table:
        assert table.result()["scores"] == {"Ann": 1, "Bob": 0}
        table.see(table_seen())
        table.play((BOB, "duck", 1.0))
        assert [ruled["awards"] for ruled in table.result()["rounds"]] == [
            {"key": "Ann"},
            {},
            {"duck": "Bob"},
        ]
    assert all(map(json.loads, (tmp_path / "game.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("fault", ["stall", "hang_up"])
def test_a_lost_camera_is_reported_and_the_game_goes_on(table, stream, fault):
    table.play((ANN, "key", 1.0))
    stream.stall()
    if fault == "hang_up":
        stream.hang_up()
    eventually(lambda: waiting_for(table) == "lost")
    stream.resume()
    eventually(lambda: waiting_for(table) == "ready")
    table.play((BOB, "pear", 1.0))
    assert table.result()["scores"] == {"Ann": 1, "Bob": 1}
    assert {"camera_lost", "camera_back"} <= {notice["kind"] for notice in table.result()["notices"]}


def test_every_round_keeps_its_clip(open_table, tmp_path):
    with open_table(save_video=True) as table:
        table.play((ANN, "key", 1.0), (BOB, "key", 1.002))
        table.play((ANN, "pear", 1.0), (BOB, "pear", 1.6))
        table.play((ANN, "duck", 1.0))
        table.post("correct", type="void_round", round=3)
    clips = sorted(tmp_path.glob("game.evidence/*.mp4"))
    assert [clip.stem for clip in clips] == ["round-001", "round-002", "round-003"]
    for path in (*clips, *tmp_path.glob("video-*.mp4")):
        with av.open(str(path)) as video:
            assert next(video.decode(video=0)).width == 640
    assert len(list(tmp_path.glob("video-*.mp4"))) == 1


def test_no_picture_is_made_while_nobody_looks(table, monkeypatch):
    made = []
    monkeypatch.setattr("referee.seeing.camera._small_jpeg", lambda frame: made.append(frame) or b"jpeg")
    table.see()
    assert not made
    assert table.http.get("/picture.jpg").content == b"jpeg"


def test_the_computer_is_kept_awake_while_the_camera_is_watched(open_table):
    with open_table() as table:
        table.play((BOB, "key", 1.0))
        assert [mode.name for mode in wakepy.global_modes()] == ["keep.presenting"]
    assert not wakepy.global_modes()
