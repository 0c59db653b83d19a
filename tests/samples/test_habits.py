"""Each habit has its effect."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest

from samples.composing import GameSpec, compose
from samples.film import Film
from samples.heads import head_and_shoulders, random_person
from samples.kinds import TOKEN_MM
from samples.pace import Pace
from samples.play import act
from samples.script import Look
from samples.sound import SOUND_RATE_HZ
from samples.stage import Stage

SMALL = Look(size_px=(640, 360), noise=0, sway_deg=0)


def script_with(*habits, rounds=6, seed=5):
    """The same cards and presses whatever the habits, unless there is a search."""
    spec = GameSpec(3, rounds, look=SMALL, pace=Pace(), habits=("search",) * ("search" in habits))
    return replace(compose(seed, spec), habits=habits)


def played(*habits, **options):
    stage = Stage(script_with(*habits, **options))
    return stage, act(stage)[0]


def actions(game, kind):
    return [action for action in game.actions if action.kind == kind]


def changed(first, second):
    """The share of pixels that clearly differ."""
    return (cv2.absdiff(first, second).max(axis=2) > 25).mean()


def test_an_unknown_habit_is_refused():
    with pytest.raises(ValueError, match="No such habit: juggling"):
        script_with("juggling")


def test_people_look_different_and_each_always_the_same():
    people = [random_person(seed) for seed in range(40)]
    assert {"bald", "cap", "long"} < {person.hair for person in people}
    assert len({person.pattern for person in people}) == 4
    first, again, other = (head_and_shoulders(seed, 0.25) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and changed(first, other) > 0.1
    assert (first[..., :3] <= first[..., 3:]).all() and not first[[0, -1], :, 3].any()


def test_heads_lean_in_during_a_round():
    plain, leaning = Film(script_with()), Film(script_with("heads"))
    hunts_s = [ruled["shown_at"] + 0.7 for ruled in plain.truth()["rounds"]]
    before, *during = (changed(plain.picture(at_s), leaning.picture(at_s)) for at_s in (0, *hunts_s))
    assert max(during) > before + 0.02


def test_a_wide_view_has_smaller_tokens_and_the_floor_around_the_table():
    plain, wide = Film(script_with(rounds=1)), Film(script_with("wide", rounds=1))
    assert wide.truth()["token_px"] < 0.8 * plain.truth()["token_px"]
    picture = wide.picture(0)
    assert changed(picture[-20:, :20], plain.picture(0)[-20:, :20]) > 0.9
    assert all(picture[round(at["y"]), round(at["x"])].any() for at in wide.truth()["tokens"].values())


def test_a_search_is_slow_with_hands_in_the_air_and_soft_presses():
    stage, game = played("search")
    presses = [landed.press for acted in game.rounds for landed in acted.landings]
    assert max(press.after_s for press in presses) > 4 and "soft" in {press.landing for press in presses}
    assert actions(game, "wander")
    for action in actions(game, "wander"):
        assert stage.limbs[action.player, action.hand].arm.at(action.at_s + 0.3).height_mm > 1


def test_tokens_slide_under_the_fingers_and_shove_others():
    stage, game = played("slide", rounds=12)
    for kind, least_mm in (("slide", 3.9), ("shove", 0.4)):
        assert actions(game, kind)
        for action in actions(game, kind):
            before, after = (stage.tokens[action.token].at(action.at_s + step_s) for step_s in (-0.001, 0.24))
            assert least_mm < abs(after.place_mm - before.place_mm) < 35


def test_a_grabbed_token_leaves_before_the_round_closes_with_no_flag():
    truth = Film(script_with("grab")).truth()
    grabs = [move for move in truth["moves"] if move["kind"] == "grab"]
    early = [
        (ruled, grab)
        for ruled in truth["rounds"]
        for grab in grabs
        if ruled["shown_at"] < grab["at"] < ruled["closed_at"]
    ]
    assert early
    assert all(
        ruled["awards"][grab["token"]] == grab["player"] and not ruled["flags"] for ruled, grab in early
    )


def test_cards_land_apart_a_finger_stays_and_the_deck_shifts():
    stage, game = played("cards")
    before, after = ([track.at(at_s) for track in stage.pieces()] for at_s in (0, stage.quiet_s))
    faces = [piece.place_mm for piece in after if isinstance(piece.face, tuple) and piece.side == "colour"]
    assert len(faces) == 6 and max(abs(a - b) for a, b in combinations(faces, 2)) > 60
    bottom = next(number for number, piece in enumerate(before) if piece and piece.side == "dark")
    assert abs(after[bottom].place_mm - before[bottom].place_mm) > 2
    finger = actions(game, "finger on card")[0]
    arm = stage.limbs[finger.player, finger.hand].arm.at(finger.at_s + 0.2)
    assert arm.height_mm < 1 and min(abs(arm.place_mm - face) for face in faces) < 40


def test_fidgets_point_tidy_move_things_overlap_tokens_and_turn_cards_early():
    stage, game = played("fidget", rounds=25)
    kinds = {action.kind for action in game.actions}
    assert {"point", "wave", "tidy", "early card"} <= kinds and {"mug", "phone"} & kinds
    assert "together" in {action.style for action in game.actions}
    assert min(abs(a - b) for a, b in combinations(stage.places_mm.values(), 2)) < TOKEN_MM - 5


def test_a_webcam_pumps_shakes_blurs_and_loses_frames():
    plain, cheap = Film(script_with()), Film(script_with("webcam"))
    slap_s = plain.truth()["rounds"][0]["presses"][0]["at"]
    shifts_px = []
    for at_s in (slap_s - 0.01, slap_s + 0.025):
        steady, shaken = (film.picture(at_s)[..., 1].astype(np.float32) for film in (plain, cheap))
        shifts_px.append(np.hypot(*cv2.phaseCorrelate(steady, shaken)[0]))
    assert shifts_px[0] < 0.1 < 0.25 < shifts_px[1] < 2
    pairs = [(plain.picture(at_s), cheap.picture(at_s)) for at_s in np.arange(3, 10, 0.23)]
    assert np.ptp([b.mean() / a.mean() for a, b in pairs]) > 0.05
    assert (
        min(cv2.Laplacian(b, cv2.CV_32F).std() / cv2.Laplacian(a, cv2.CV_32F).std() for a, b in pairs) < 0.6
    )
    assert not plain.lost_frames and 0 < len(cheap.lost_frames) < 0.06 * cheap.frame_count


def test_a_room_is_loud_and_some_presses_are_silent():
    quiet, loud = (Film(script_with(*habits, rounds=1)).sound()[:SOUND_RATE_HZ] for habits in ((), ("room",)))
    assert loud.std() > 3 * quiet.std()
    slaps = [knock for knock in played("room", rounds=12)[0].knocks if knock.force]
    assert 0.15 < np.mean([knock.loudness == 0 for knock in slaps]) < 0.55


def test_lamps_add_a_glare_shadows_and_sleeves_like_the_table():
    plain, lit = Film(script_with(rounds=1)), Film(script_with("lamps", rounds=1))
    at_s = plain.truth()["rounds"][0]["closed_at"] - 0.1
    difference = lit.picture(at_s).mean(axis=2) - plain.picture(at_s).mean(axis=2)
    assert (difference > 20).mean() > 0.01 and (difference < -12).mean() > 0.01
    sleeve = lit._stage.script.players[0].build.sleeve
    assert np.abs(np.median(plain.picture(0), axis=(0, 1)) - sleeve).max() < 20


def test_a_heap_is_spread_and_the_first_card_follows_at_once():
    stage, game = played("setup", rounds=1)
    assert max(abs(track.at(0).place_mm) for track in stage.tokens.values()) < 80
    assert {token: track.at(game.ready_s).place_mm for token, track in stage.tokens.items()} == game.places_mm
    assert 2 < game.ready_s < game.rounds[0].shown_s < game.ready_s + 2


def test_pauses_vary_widely():
    _, game = played(rounds=30)
    holds_s = [acted.closed_s - acted.landings[-1].at_s for acted in game.rounds]
    assert max(holds_s) > 2.5 * min(holds_s)
    assert all(first.closed_s < second.shown_s for first, second in pairwise(game.rounds))


def test_the_command_takes_habits(tmp_path):
    options = ["--rounds=1", "--height=180", "--fps=5", "--habit=heads", "--habit=cards"]
    subprocess.run([sys.executable, "-m", "samples", tmp_path / "game.mp4", *options], check=True)
    assert '"habits":["cards","heads"]' in "".join((tmp_path / "game.truth.json").read_text().split())
