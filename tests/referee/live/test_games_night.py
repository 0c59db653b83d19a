"""A lively game from its files to a corrected video and a report, as a club member would go about it."""

import io
import json
import shutil
import zipfile
from contextlib import redirect_stderr, redirect_stdout

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.reports import measure_reports
from referee.cli import main
from referee.drawing.overlay import RoundScene, draw_scene
from referee.record.events import Rename, VoidPress
from referee.record.reading import read_record
from referee.record.writing import RecordWriter
from referee.rules.game import rule
from referee.video.buffer import VideoBuffer
from referee.video.frame_encoder import EncoderSettings
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.pace import Pace
from samples.script import HABITS
from samples.sound import SOUND_RATE_HZ
from samples.truth import players_flag
from tests.referee.drawing.test_sharing import mismatch
from tests.referee.live.pages import button, visit
from tests.referee.live.reviews import downloaded, review, tap_token
from vision.frames import ArrayFrame, Sound
from vision.sources.video import Video

pytestmark = pytest.mark.slow

LIVELY = tuple(habit for habit in HABITS if habit not in ("wide", "setup", "webcam"))
SCRIPT = compose(7, GameSpec(2, 1, contests=0, habits=LIVELY, pace=Pace()))
SIZE_PX = SCRIPT.look.size_px


def moose(*arguments):
    with (
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as end,
    ):
        main([str(argument) for argument in arguments])
    assert end.value.code == 0, err.getvalue()
    return out.getvalue(), err.getvalue()


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """The game is in two files, cut just before the first press. They are moved once it is judged."""
    folder, film = tmp_path_factory.mktemp("night"), Film(SCRIPT)
    (true,) = film.truth()["rounds"]
    cut_s, sound = true["presses"][0]["at"] - 0.2, film.sound()
    tapes = [VideoBuffer(EncoderSettings(1280, "ultrafast", 18, 20_000, 96_000)) for _ in range(2)]
    for at_s, picture in film.frames():
        tapes[int(at_s >= cut_s)].add(ArrayFrame(at_s, picture))
    for tape, name in zip(tapes, "ab", strict=True):
        tape.add(Sound(0, SOUND_RATE_HZ, sound))
        tape.end()
        tape.save(folder / "card" / f"{name}.mp4")
    files = sorted((folder / "card").iterdir())
    result = json.loads(
        moose("judge", *files, "--players", players_flag(SCRIPT), "--out", folder / "game", "--json")[0]
    )
    (folder / "card").rename(folder / "shelf")
    return folder, true, result


@pytest.fixture
def game(night, tmp_path):
    return shutil.copytree(night[0] / "game", tmp_path / "game")


def test_a_round_is_judged_across_the_cut(night):
    _, true, result = night
    (ruled,) = result["rounds"]
    assert ruled["scores"] == true["scores"]
    # Every press is in the second file, whose own clock starts at zero.
    times_s = [press["at"] for press in true["presses"]]
    assert [press["at"] for press in ruled["presses"]] == pytest.approx(times_s, abs=0.2)


def test_an_added_press_and_a_new_name_reach_the_replay_page_and_the_video(page, game, tmp_path):
    # Both players have used both hands, so one is freed first.
    seen = [judged.press for judged in rule(read_record(game / "game.jsonl")).rounds[0].presses]
    spare = next(press for press in reversed(seen) if press.player != seen[0].player)
    RecordWriter.open(game / "game.jsonl").append(
        VoidPress(1, spare.player, spare.hand, spare.token, spare.at_s)
    )
    before = rule(read_record(game / "game.jsonl"))
    (ruled,) = before.rounds
    # The player who was not first gets in six frames earlier.
    first = ruled.presses[0].press
    rival = next(player for player in before.players if player != first.player)
    with review(game) as (url, store):
        visit(page, url)
        mark = page.locator(f"#timeline [data-on='{first.token}']").first
        expect(mark).to_be_visible()  # once the clip has loaded
        mark.press("Enter")
        for _ in range(6):
            page.keyboard.press("ArrowLeft")
        tap_token(page, first.token)
        button(page, f"{rival} pressed it").click()
        page.get_by_text("Names of players and tokens").click()
        page.get_by_label(f"Name for {rival}").fill("Ґалина")
        page.keyboard.press("Enter")
        expect(page.locator("#round")).to_contain_text("Press added: Ґалина")
        button(page, "The whole game").click()
        video = downloaded(page, tmp_path / "game.mp4")
        now = store.snapshot.outcome
    assert now.rounds[0].awards[first.token] == "Ґалина"
    page.goto((game / "replay.html").as_uri())
    expect(page.locator("#round-1 .correction", has_text="Press added: Ґалина").first).to_be_attached()
    expect(page.locator("#players")).to_contain_text("Ґалина")

    # From the added press until the one that was seen, only the new rulings draw a first badge and that name.
    at_s = now.rounds[0].presses[0].press.at_s + 0.07 - store.snapshot.clips.index(1).frames_s[0]
    with Video(video, at_s) as written:
        frame = next(item for item in written if not isinstance(item, Sound))
    drawn = {
        (outcome is now, landed): draw_scene(
            RoundScene(outcome, outcome.rounds[0]), landed, False, SIZE_PX, SIZE_PX
        )
        for outcome in (now, before)
        for landed in (0, 1)
    }
    badge = np.asarray(drawn[True, 1]).copy()
    badge[np.asarray(drawn[True, 0])[..., 3] > 0] = 0
    assert mismatch(frame, badge) < 20
    assert 1.5 * mismatch(frame, drawn[True, 0]) < mismatch(frame, drawn[False, 0])


def test_a_report_gets_the_first_ruling_again_and_becomes_a_test_case(page, night, game, tmp_path):
    (first,) = night[2]["rounds"]
    press = rule(read_record(game / "game.jsonl")).rounds[0].presses[0].press
    struck = VoidPress(1, press.player, press.hand, press.token, press.at_s)
    RecordWriter.open(game / "game.jsonl").append(struck, Rename("Bob", "Богдан"))
    with review(game) as (url, _):
        visit(page, url)
        button(page, "This call was wrong").click()
        page.get_by_label("What really happened?").fill("--It only hovered.")
        button(page, "Write the report").click()
        expect(page.locator("#export video")).to_have_js_property("videoWidth", 1280, timeout=900_000)
        report = downloaded(page, tmp_path / "reports" / "report.zip")
    with zipfile.ZipFile(report) as archive:
        manifest = json.loads(archive.read("report.json"))
        texts = (archive.read("report.json") + archive.read("game.jsonl")).decode()
        assert archive.getinfo("trace.jsonl.gz").file_size > 1000
        with av.open(archive.open("clip.mp4")) as clip:
            assert clip.streams.audio
    assert (manifest["note"], manifest["reproduced"], manifest["from_original"]) == (
        "--It only hovered.",
        True,
        False,
    )
    assert [name for name in ("Ann", "Bob", "Богдан", "a.mp4", str(tmp_path)) if name in texts] == []

    shutil.rmtree(game)
    again = json.loads(moose("judge", report, "--out", tmp_path / "empty", "--json")[0])
    stand_ins = {"Ann": "Player 1", "Bob": "Player 2"}
    assert again["rounds"][0]["awards"] == {token: stand_ins[by] for token, by in first["awards"].items()}
    assert again["report"] == {"same_as_first": True, "right": False}
    (report.parent / "junk.zip").write_text("junk")
    counts = measure_reports(report.parent)["counts"]
    assert counts == {"reported calls": {"wrong": 1}, "reports judged": {"missed": 1, "right": 1}}


def test_judging_again_keeps_corrections_and_names_and_lists_the_rest(night, game):
    (ruled,) = rule(read_record(game / "game.jsonl")).rounds
    press = ruled.presses[0].press
    RecordWriter.open(game / "game.jsonl").append(
        VoidPress(1, press.player, press.hand, press.token, press.at_s),
        VoidPress(1, press.player, press.hand, read_record(game / "game.jsonl").game.moose),
        Rename("Bob", "Богдан"),
    )
    files = sorted((night[0] / "shelf").iterdir())
    out, told = moose(
        "judge", *files, "--players", players_flag(SCRIPT), "--out", game, "--json", "--no-clips"
    )
    assert [each["type"] for each in json.loads(out)["corrections"]] == ["void_press", "rename"]
    assert "Not kept: Round 1: Press struck out" in told
    assert not list(game.glob("game.evidence/*.mp4"))
    moose("replay", game, "--highlights", game / "best.mp4")
    assert (game / "best.mp4").stat().st_size > 10_000
