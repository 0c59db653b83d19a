import io
import json
import subprocess
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    doubt,
    first_wins,
    random_scores,
    send_slip,
    table,
    wins,
    won_by,
)
from tests.referee.tournament.workbooks import xlsx

ROOT = Path(__file__).parents[3]


def typed(scores):
    return ",".join(f"{name}={tokens}" for name, tokens in scores.items())


def test_37_players_from_an_untidy_csv_play_five_rounds(tmp_path, tournament):
    names = [f"Гравчиня {number}" if number % 2 else f"O'Player {number}" for number in range(37)]
    lines = [
        "Кубок лося;;",
        ";;",
        "№;NAME;Клуб",
        *(f"{at}; {name} ;Київ, центр\r\n;;" for at, name in enumerate(names)),
    ]
    (roster := tmp_path / "список.csv").write_bytes("\r\n".join(lines).encode("cp1251"))
    tournament("new", file := tmp_path / "кубок.moose", "--roster", roster, "--seed", 3)
    random, met, won, tokens = Random(1), Counter(), Counter(), Counter()
    for number in range(1, 6):
        seating = json.loads(tournament("seat", file, "--json"))
        assert seating["round"] == number
        assert sorted(name for table in seating["tables"] for name in table) == sorted(names)
        assert {len(table) for table in seating["tables"]} == {3, 4}
        for seated in seating["tables"]:
            scores = random_scores(seated, random)
            tournament("report", file, "--scores", typed(scores))
            met.update(combinations(sorted(seated), 2))
            won.update(name for name in seated if scores[name] == 7)
            tokens.update(scores)
    assert set(met.values()) == {1}
    ranked = json.loads(tournament("standings", file, "--json"))["standings"]
    assert {row["player"]: (row["games"], row["wins"], row["tokens"]) for row in ranked} == {
        name: (5, won[name], tokens[name]) for name in names
    }
    assert [row["wins"] for row in ranked] == sorted((won[name] for name in names), reverse=True)
    assert tournament("standings", file, "--csv").startswith("\ufeffrank,player,games,wins,")


def test_a_day_with_every_kind_of_change_is_in_the_history(tmp_path, tournament):
    (roster := tmp_path / "roster.txt").write_text("Ann\nBob\nCleo\nDann\n")
    (game := tmp_path / "game.jsonl").write_bytes(decided_by_a_close_call(FOUR))
    file = tmp_path / "cup.moose"
    day = [
        ("created", "new", "--roster", roster),
        ("configured", "settings", "--title", "Spring cup"),
        ("renamed", "rename", "dann", "Dan"),
        ("enrolled", "join", "--roster", roster),
        ("dropped", "drop", "Dann"),
        ("joined", "join", "Eve"),
        ("skipped", "skip", "Eve"),
        ("seated", "seat"),
        ("unseated", "unseat"),
        ("seated", "seat"),
        ("swapped", "swap", "Ann", "Bob"),
        ("entered", "report", "--scores", "Ann=1,Bob=2,Cleo=3,Dan=4", "--stopped"),
        ("withdrawn", "withdraw", "--table", 1),
        ("held", "report", game.parent),
        ("ruled entered", "rule", "--table", 1, "--first", "Bob"),
        ("finished", "finish"),
        ("reopened", "finish", "--undo"),
        ("cut seated", "cut", "--top", 2),
        ("entered", "report", "--scores", "Ann=7,Bob=6"),
    ]
    for _, command, *arguments in day:
        tournament(command, file, *arguments, "--by", "Olha")
    history = json.loads(tournament("history", file, "--json"))["history"]
    assert [line["kind"] for line in history] == " ".join(kinds for kinds, *_ in day).split()
    assert {line["who"] for line in history} == {"Olha"}
    shown = tournament("standings", file, "--explain")
    assert shown.startswith("Spring cup: final standings")
    assert "Ahead of Bob on place in their last knock-out game (1 to 2)." in shown
    assert "dropped out" in tournament("players", file)


def test_names_are_not_read_as_markup(tmp_path, tournament):
    (roster := tmp_path / "roster.txt").write_text("[/bold]Ann\n:smile: [red]Bob\n")
    tournament("new", file := tmp_path / "cup", "--roster", roster)
    for command in ("seat", "standings", "players"):
        shown = tournament(command, file)
        assert "[/bold]Ann" in shown and ":smile: [red]Bob" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["seat", "missing"], "no tournament file"),
        (["serve", "missing"], "no tournament file"),
        (["export", "missing"], "no tournament file"),
        (["standings", "."], "no tournament file"),
        (["new", "other", "--roster", "missing.csv"], "Cannot read the roster"),
        (["new", "other", "--roster", "cup.moose"], "not readable text"),
        (["new", "other", "--roster", "x", "--table-size", "1"], "--table-size"),
        (["report", "cup.moose"], "either"),
        (["report", "cup.moose", "missing.jsonl"], "Cannot read"),
        (["report", "cup.moose", "--scores", "Ann=seven"], "Cannot read the scores"),
        (["rule", "cup.moose", "--table", "1", "--first", "Ann"], "does not come from a record"),
        (["withdraw", "cup.moose", "--table", "9"], "no table 9"),
        (["join", "cup.moose", "ANN"], "already"),
        (["seat", "cup.moose", "--round", "7"], "no round 7"),
        (["export", "cup.moose", "."], "holds other files"),
        (["send", "ftp://nowhere", "--table", "1"], "not a tournament's link"),
    ],
)
def test_bad_input_gets_status_2_and_leaves_no_trace(one_table, tournament, monkeypatch, arguments, cause):
    monkeypatch.chdir(one_table.path.parent)
    before = one_table.path.read_bytes()
    message = tournament(*arguments, status=2)
    assert cause in message and len(message.splitlines()) <= 2
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_a_tournament_loads_no_vision_library(one_table, tmp_path):
    (game := tmp_path / "game.jsonl").write_bytes(won_by("Ann", FOUR))
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['cv2', 'numpy', 'mediapipe', 'av']));"
        "import referee.tournament.server; from referee.cli import main; main()"
    )
    for arguments in (["report", one_table.path, game], ["export", one_table.path]):
        subprocess.run([sys.executable, "-c", program, "tournament", *arguments], cwd=ROOT, check=True)
    assert (tmp_path / "cup-site" / "replay-1.html").is_file()


def test_the_roster_is_printed_with_what_was_skipped(tmp_path, tournament):
    (roster := tmp_path / "roster.xlsx").write_bytes(
        xlsx({"A": [["Список учасників"], ["1.Ann"], ["2 Bob"], ["Всього: 2"]]})
    )
    assert tournament("new", tmp_path / "cup", "--roster", roster).splitlines()[:4] == [
        "[ ]    1  skipped, a title or a note: Список учасників",
        "[x]    2  Ann",
        "[x]    3  Bob",
        "[ ]    4  skipped, a total: Всього: 2",
    ]


def test_a_flag_picks_the_columns_of_an_unclear_roster(tmp_path, tournament):
    (roster := tmp_path / "form.csv").write_text("Timestamp,Your name,Player name\n1,Mum,Ann\n2,Dad,Bob\n")
    start = ("new", file := tmp_path / "cup", "--roster", roster)
    assert "B (Your name, Mum, Dad), C (Player name, Ann, Bob)" in tournament(*start, status=2)
    tournament(*start, "--columns", "Player name")
    assert tournament("players", file).split()[-2:] == ["Ann", "Bob"]
    assert "New players: 2; in already: 2" in tournament("join", file, "--roster", roster, "--columns", "B,C")


@pytest.mark.parametrize("command", [("drop", "Dan", "--now"), ("skip", "Dan", "--now"), ("unseat",)])
def test_a_terminal_asks_before_scores_that_a_table_sent_change(one_table, tournament, monkeypatch, command):
    send_slip(one_table, first_wins(FOUR))
    monkeypatch.setattr(sys, "stdin", keyboard := io.StringIO("n\n"))
    keyboard.isatty = lambda: True
    arguments, sent = (command[0], one_table.path, *command[1:]), "Ann 7, Bob 6, Cleo 5, Dan 4"
    assert f"{sent} would become" in tournament(*arguments, status=2)
    assert str(table(one_table).report.outcome) == sent
    assert sent in tournament(*arguments, "--yes")


@pytest.mark.parametrize(("typed", "status", "winner"), [("\n", 2, "Ann"), ("y\n", 0, "Bob")])
def test_a_terminal_shows_old_and_new_and_asks(one_table, tournament, monkeypatch, typed, status, winner):
    monkeypatch.setattr(sys, "stdin", keyboard := io.StringIO(typed))
    keyboard.isatty = lambda: True
    tournament("report", one_table.path, "--scores", "Ann=7,Bob=1,Cleo=0,Dan=0")
    said = tournament("report", one_table.path, "--scores", "Ann=1,Bob=7,Cleo=0,Dan=0", status=status)
    assert "Ann 7, Bob 1" in said and "Bob 7, Ann 1" in said
    assert wins(one_table) == {winner: 1}
    tournament("withdraw", one_table.path, "--table", 1, "--yes")
    assert wins(one_table) == {}


def test_the_variant_a_removal_and_a_doubt_from_the_command_line(one_table, tournament, tmp_path):
    file = one_table.path
    assert "dark cards, no Moose rule" in tournament("settings", file, "--cards", "dark", "--no-moose-rule")
    assert "play: dark cards." in tournament("settings", file, "--moose-rule")
    (game := tmp_path / "game.jsonl").write_bytes(won_by("Ann", FOUR, doubt(7)))
    assert "not played in the tournament's variant" in tournament("report", file, game)
    assert "not seen: --card 7 --token t7" in tournament("seat", file)
    assert "entered: Ann 7" in tournament("rule", file, "--table", 1, "--stands")
    tournament("remove", file, "dan")
    assert "Dan" not in tournament("standings", file)
    assert "Undone" in tournament("undo", file) and "Dan" in tournament("standings", file)
    assert "(undone) Dan was removed" in tournament("history", file)
