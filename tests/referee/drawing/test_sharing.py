"""A judged game's video, highlights and photo finishes, from its clips alone."""

import shutil

import av
import numpy as np
import pytest
from PIL import Image, ImageColor

from referee.cli import main
from referee.drawing import sharing
from referee.drawing.layer import PLAYER_COLOURS
from referee.drawing.overlay import RoundScene, SlowMotionReplay, draw_scene
from referee.drawing.sharing import within_a_minute
from referee.highlights import best_first
from referee.record.events import AddPress, Order, Rename
from referee.record.reading import read_record
from referee.record.writing import RecordWriter
from referee.rules.game import rule
from referee.video.frame_encoder import fitted
from tests.referee.lines import line, outcome_of, play, press, wins
from tests.referee.video.filmed import SIZE_PX, film, frames_and_sounds, loud_at_s, shade
from vision.frames import ArrayFrame


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    return film(tmp_path_factory.mktemp("filmed"))[0].parent


@pytest.fixture
def game(filmed, tmp_path):
    return shutil.copytree(filmed, tmp_path / "moved")


def replay(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["replay", *map(str, arguments)])
    return ended.value.code


def mismatch(frame, layer):
    """How far the frame is from what is drawn on the layer, where that hides the picture."""
    drawn = np.asarray(layer).astype(int)
    return abs(frame.bgr()[..., ::-1] - drawn[..., :3])[drawn[..., 3] > 200].mean()


def test_the_video_shows_the_rulings_as_they_now_stand_in_either_language(game, tmp_path):
    before = rule(read_record(game / "game.jsonl"))
    RecordWriter.open(game / "game.jsonl").append(
        Rename("Ann", "Ґалина"), AddPress(2, "Bob", "left", "pear", 6.1)
    )
    assert replay(game, "--video", tmp_path / "гра.mp4", "--lang", "uk") == 0
    now, last = rule(read_record(game / "game.jsonl")), frames_and_sounds(tmp_path / "гра.mp4")[0][-1]
    right, stale, english = (
        mismatch(
            last, draw_scene(RoundScene(outcome, outcome.rounds[1], language), 4, True, SIZE_PX, SIZE_PX)
        )
        for outcome, language in ((now, "uk"), (before, "uk"), (now, "en"))
    )
    assert 2 * right < min(stale, english)


def test_highlights_slow_the_races_down_and_keep_their_sound(game, tmp_path):
    assert replay(game, "--highlights", tmp_path / "best.mp4") == 0
    frames, sounds = frames_and_sounds(tmp_path / "best.mp4")
    outcome = rule(read_record(game / "game.jsonl"))
    planned = [sharing._length_s(outcome, each) for each in within_a_minute(outcome, best_first(outcome))]
    assert sum(planned) - 2 < frames[-1].at_s <= sum(planned)
    assert loud_at_s(sounds) == pytest.approx(planned[0] + sharing.BEFORE_HIGHLIGHT_S, abs=0.6)


def test_a_long_games_highlights_fit_a_minute_and_end_with_the_win():
    races = [play("key", press("Bob", "key"), press("Cleo", "key", 1.29 - n / 100)) for n in range(20)]
    win = (
        wins("Ann", "key", "pear"),
        wins("Ann", "duck", "bell"),
        wins("Ann", "boot", "fir"),
        wins("Ann", "axe"),
    )
    outcome = outcome_of(*races, *win)
    chosen = within_a_minute(outcome, best_first(outcome))
    assert 50 < sum(sharing._length_s(outcome, each) for each in chosen) <= 60
    assert [each.kind for each in chosen[-3:]] == ["race", "steal", "win"]
    assert [each.ruled.number for each in chosen if each.kind == "race"] == list(
        range(24 - len(chosen) - 1, 21)
    )
    assert 60 * (sharing.HIGHLIGHTS_KBIT_S + 130) * 125 < 16e6


@pytest.mark.parametrize("gap_s", [0.102, 0.25, 2.0])
def test_a_slow_replay_shows_the_second_hand_land(gap_s):
    outcome = outcome_of(play("key", press("Ann", "key", 0.5), press("Bob", "key", 0.5 + gap_s)))
    slowed = SlowMotionReplay(RoundScene(outcome, outcome.rounds[0]), outcome.rounds[0].calls[0])
    for number in range(300, 420):
        slowed.see(ArrayFrame(number / 30, np.zeros((36, 64, 3), np.uint8)))
    assert slowed.crops[0][0] < 10.5 < 10.5 + gap_s < slowed.crops[-1][0]
    assert len(slowed.crops) <= 20


def test_a_photo_finish_is_saved_as_a_clip_or_a_picture(game, tmp_path):
    assert replay(game, "--finish", tmp_path / "key.mp4", "--round", 1) == 0
    with av.open(str(tmp_path / "key.mp4")) as clip:
        assert 6 < clip.duration / av.time_base < 8
        assert clip.streams.video[0].width == fitted(SIZE_PX, sharing.HIGHLIGHTS_PX)[0]
    # The evidence has no frames of a press that a person added, so these come from the clip.
    RecordWriter.open(game / "game.jsonl").append(AddPress(2, "Bob", "left", "pear", 6.5))
    assert replay(game, "--finish", tmp_path / "pear.png", "--round", 2, "--token", "Pear") == 0
    picture = np.asarray(Image.open(tmp_path / "pear.png"))
    assert picture[200, 210::420, 0] == pytest.approx([160, 170, 70], abs=5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--video", "a.gif"), "ends in .mp4"),
        (("--video", "a.mp4", "--highlights", "a.mp4"), "same file"),
        (("--video", "moved/game.evidence/round-001.mp4"), "evidence"),
        (("--video", "a.mp4", "--lang", "fr"), "en or uk"),
        (("--finish", "a.jpg"), "go together"),
        (("--finish", "a.jpg", "--round", "9"), "1 to 2"),
        (("--finish", "a.jpg", "--round", "1", "--token", "duck"), '"key"'),
    ],
)
def test_bad_wishes_are_refused(game, arguments, words, capfd, monkeypatch):
    monkeypatch.chdir(game.parent)
    assert replay(game, *arguments) == 2
    assert words in capfd.readouterr().err
    assert not list(game.parent.glob("a.*"))


def test_a_game_without_video_says_how_to_get_it(game, capfd):
    shutil.rmtree(game / "game.evidence" / "video")
    assert replay(game, "--highlights", game / "best.mp4") == 2
    assert "Judge the recording again" in capfd.readouterr().err


@pytest.mark.parametrize("into_own_folder", [False, True])
def test_a_variant_never_overwrites_the_real_page(game, into_own_folder):
    assert replay(game, "--page") == 0
    real = (game / "replay.html").read_bytes()
    assert replay(game, "--no-moose-rule", *(("--out", game) if into_own_folder else ("--page",))) == 0
    assert (game / "replay.html").read_bytes() == real
    assert "without the Moose rule" in (game / "replay-no-moose-rule.html").read_text("utf-8")


def test_a_film_counts_a_missed_round_in_the_score_of_the_next():
    def second_round(*game):
        outcome = outcome_of(*game)
        return draw_scene(RoundScene(outcome, outcome.rounds[1]), 0, False, SIZE_PX, SIZE_PX)

    missed = line("catch_up", round=1, missed_round=True, owners={"pear": "Ann"})
    drawn = second_round(wins("Ann", "key"), play("duck"), missed)
    assert drawn == second_round(wins("Ann", "key", "pear"), play("duck"))
    assert drawn != second_round(wins("Ann", "key"), play("duck"))


def test_a_saved_finish_names_each_hand_and_shows_the_proof(game, tmp_path):
    RecordWriter.open(game / "game.jsonl").append(Order(5.9333, "moose", "Bob", "Ann", 0.97, underneath=True))
    (game / "game.evidence" / "round-002.json").unlink()
    record = read_record(game / "game.jsonl")
    outcome = rule(record)
    slowed = SlowMotionReplay(RoundScene(outcome, outcome.rounds[1]), outcome.rounds[1].call_on("moose"))
    assert (slowed.verdict(), slowed.landing_times()) == (["Bob's fingers are underneath"], {})
    assert replay(game, "--finish", tmp_path / "moose.png", "--round", 2) == 0
    frames = np.asarray(Image.open(tmp_path / "moose.png"))[sharing.STRIP_BAR_PX :]
    assert frames[5, 5].tolist() == pytest.approx([shade(5.9333)] * 3, abs=5)
    for frame in np.split(frames, 3, axis=1):
        anns, bobs = (np.nonzero((frame == ImageColor.getrgb(c)).all(axis=2))[0] for c in PLAYER_COLOURS[:2])
        assert bobs.mean() < anns.mean()  # Bob sits at the top
