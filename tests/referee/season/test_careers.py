import csv
import io
import json
import shutil
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from referee.cli import build_app
from referee.errors import BadInput, Refused
from referee.season.careers import careers
from referee.season.people import Season, known_people
from referee.season.sheets import players_json
from referee.season.showings import showing_of
from referee.season.spellings import Spellings
from tests.referee.lines import false_start, line, outcome_of, play, press, ruling
from tests.referee.season.clubs import save


def table(folder, *period):
    return {row["player"]: row for row in players_json(careers(Season.of(folder).games, *period))["players"]}


def games_and_wins(folder, *period):
    return {name: (row["games"], row["wins"]) for name, row in table(folder, *period).items()}


@pytest.fixture
def club(tmp_path):
    save(tmp_path / "a", "2026-03-02", reaction_s=0.9)
    save(tmp_path / "b", "2026-03-08", reaction_s=0.7, lead_s=0.2)
    save(tmp_path / "c" / "earlier" / "1", "2026-03-09", "Bob", "Ann")
    return tmp_path


def test_a_players_record(club):
    ann, bob = table(club).values()
    assert [ann[key] for key in ("games", "wins", "races", "races_won")] == [3, 2, 3, 2]
    assert ann["head_to_head"] == {"Bob": {"ahead": 2, "level": 0, "behind": 1}}
    assert (ann["quickest_s"], ann["narrowest_s"]) == (0.7, 0.05)
    assert [best["date"] for best in ann["bests"].values()] == ["2026-03-08", "2026-03-02"]
    assert ann["weeks"] == {"2026-03-02": 1.0, "2026-03-09": 0.85}
    assert ann["rating"] != bob["rating"]


def test_a_period_holds_its_first_and_last_day(club):
    assert games_and_wins(club, date(2026, 3, 8), date(2026, 3, 9))["Ann"] == (2, 1)
    assert games_and_wins(club, None, date(2026, 3, 1)) == {}


def test_copies_unfinished_games_and_broken_records_change_nothing(club):
    before = table(club)
    shutil.copytree(club / "a", club / "z copy", copy_function=shutil.copy)
    save(club / "left", "2026-03-10", "Dan", "Ann", reaction_s=0.2, target=7)
    save(club / "stopped", "2026-03-10", reaction_s=0.2, expects_end=True)
    save(club / "nameless", "2026-03-10", "Player 1", "Player 2")
    save(club / "broken", "2026-03-10").write_text("no record")
    after = table(club)
    after["Ann"]["bests"]["narrowest"]["record"] = before["Ann"]["bests"]["narrowest"]["record"]
    assert after == before


def test_of_two_copies_the_corrected_one_counts(tmp_path):
    renamed = [line("rename", player="Ann", name="Cleo")]
    for id_, folder in (("same", tmp_path / "with"), (None, tmp_path / "without")):
        save(folder / "a", "2026-03-02", id=id_, more=renamed)
        save(folder / "b", "2026-03-03", id=id_)
        assert games_and_wins(folder) == {"Cleo": (1, 1), "Bob": (1, 0)}


def test_a_recording_that_was_judged_twice_is_one_game(tmp_path):
    save(tmp_path / "first", "2026-03-02", source="a.mp4")
    save(tmp_path / "again", "2026-04-02", source="a.mp4", reaction_s=0.79)
    assert (table(tmp_path)["Ann"]["games"], table(tmp_path)["Ann"]["weeks"]) == (1, {"2026-03-02": 0.99})


def test_a_restored_game_keeps_the_date_in_its_folders_name(tmp_path):
    save(tmp_path / "2025-01-06-190000-live", "2026-03-02")
    assert list(table(tmp_path)["Ann"]["weeks"]) == ["2025-01-06"]


def test_beating_a_stranger_is_a_win_but_moves_no_rating(tmp_path):
    save(tmp_path / "a", "2026-03-02", loser="Player 2")
    (ann,) = table(tmp_path).values()
    assert (ann["wins"], ann["rating"], ann["head_to_head"]) == (1, 25, {})


def test_a_later_correction_is_noticed(club):
    assert games_and_wins(club)["Ann"] == (3, 2)
    with (club / "a" / "game.jsonl").open("a") as record:
        record.write(json.dumps(ruling(1, "key", "Bob")) + "\n")
    assert games_and_wins(club)["Ann"] == (2, 1)


@pytest.mark.parametrize(
    "played",
    [
        [play("key", press("Bob", "key", 0.05))],
        [play("key", false_start("Bob"), press("Bob", "key", 0.3))],
        [play("key", press("Bob", "key", 0.3, margin=0.25))],
        [play("key"), line("add_press", round=1, player="Bob", hand="left", token="key", at=10.3)],
    ],
)
def test_a_press_that_was_not_fairly_timed_is_no_best(played):
    showing = showing_of(outcome_of(*played), "Bob")
    assert (showing.score, showing.quickest, showing.reactions_s) == (1, None, ())


def test_spellings_are_merged_and_parted_again(club):
    save(club / "d", "2026-03-10", "Аня")
    save(club / "e", "2026-03-01", "ANN")
    apart = games_and_wins(club)
    assert (apart["Ann"], apart["Аня"]) == ((4, 3), (1, 1))
    Season.of(club).with_merged("Аня", "Ann").save(club)
    assert games_and_wins(club) == {"Ann": (5, 4), "Bob": (5, 1)}
    assert Season.of(club).merged_into("Ann") == ["Аня"]
    Spellings.load(club).with_parted("Аня").save(club)
    assert games_and_wins(club) == apart


def test_two_who_played_each_other_stay_two(club):
    with pytest.raises(Refused, match="two people"):
        Season.of(club).with_merged("Bob", "Ann")
    Spellings(1, {"Bob": "Ann"}).save(club)
    assert games_and_wins(club) == {"Ann": (3, 2), "Bob": (3, 1)}


@given(st.dictionaries(st.sampled_from("abcAB"), st.sampled_from("abcAB")))
def test_whatever_the_file_says_case_parts_nobody(merged):
    people = Spellings(1, merged).people("abcAB")
    assert (people["a"], people["b"]) == (people["A"], people["B"])


def test_known_people_come_latest_first_with_their_last_house_rules(club):
    shutil.copy(Path(__file__).parent / "format-1" / "spellings.json", club)
    save(club / "d", "2026-03-10", "Cleo", "Аня", target=5, children=["Аня"])
    people = known_people(club)
    assert [(each.name, each.is_child, each.last_game.target) for each in people] == [
        *(("Cleo", False, 5), ("Ann", True, 5), ("Bob", False, 2))
    ]
    assert (people[1].spellings, people[1].head_start_s) == (("Аня", "Ann"), 0.3)


@pytest.mark.parametrize(("text", "told"), [("{", "Delete it"), ('{"format": 2}', "Upgrade")])
def test_spellings_that_cannot_be_read_are_not_overwritten(club, text, told):
    (club / "spellings.json").write_text(text)
    with pytest.raises(BadInput, match=told):
        Season.of(club)


def test_the_command(club):
    def players(*flags):
        return CliRunner().invoke(build_app(), ["players", *map(str, flags)])

    save(club / "d", "2026-03-10", "=1+1", "[b]")
    assert json.loads(players(club, "--json", "--to", "2026-03-02").stdout)["players"][0]["games"] == 1
    rows = list(csv.reader(io.StringIO(players(club, "--csv").stdout_bytes.decode("utf-8-sig"))))
    assert rows[0][:3] == ["player", "games", "wins"] and "'=1+1" in [row[0] for row in rows]
    assert "2 of 3" in players(club).stdout and "[b]" in players(club).stdout
    assert json.loads(players("--json").stdout) == {"players": []}
    assert "not a folder" in str(players(club / "missing").exception)
