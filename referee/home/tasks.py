"""What each button of the home page runs."""

from collections.abc import Sequence
from pathlib import Path

from referee.cli import live
from referee.cli.tournament import publish
from referee.folder import PAGE, RECORD, SET
from referee.home.games import Games, KeptGame
from referee.jobs.job import Task
from referee.judging_form import variant_flags
from referee.languages import Language
from referee.record.reading import read_record
from referee.web.server import port_if_free


def play(
    games: Games, camera: str, resumed: KeptGame | None, flags: Sequence[str], is_practice: bool
) -> Task:
    run = resumed.run if resumed else games.new_run("live")
    mode = "practice" if is_practice else "live"
    command = [mode, f"--camera={camera}", f"--out={run}", *_page(live.TABLE_PORT), *flags]
    return Task("play", run, [[*command, "--resume"] if resumed else command])


def judge(run: Path, files: Sequence[Path], flags: Sequence[str]) -> Task:
    return Task("judge", run, [["judge", *files, f"--out={run}", *flags], _review(run)])


def flags_of(game: KeptGame) -> list[str]:
    """For judging its recording again, in the same way."""
    saved = read_record(game.folder / RECORD).game
    flags = variant_flags(saved)
    if saved.seats and not saved.open_seats:
        flags.append("--players=" + ",".join(f"{player}@{clock}" for player, clock in saved.seats.items()))
    # The game's own set has the ids and names of the one that was given, which may be gone.
    if saved.given and (game.folder / SET).is_file():
        flags.append(f"--set={game.folder / SET}")
    if "moose" in saved.given:
        flags.append(f"--moose={saved.moose}")
    flags += [f"--child={player}" for player in saved.children]
    return flags + [f"--head-start={player}={start_s}" for player, start_s in saved.head_starts_s.items()]


def review(game: KeptGame) -> Task:
    return Task("review", game.folder, [_review(game.folder)])


def demo(folder: Path) -> Task:
    """The sample game is filmed and judged once, unless that was stopped."""
    is_made = (folder / PAGE).exists() and not read_record(folder / RECORD).is_unfinished
    making = [] if is_made else [["demo", f"--out={folder}", "--no-browser"]]
    return Task("demo", folder, [*making, _review(folder)])


def tournament(file: Path, lan: bool) -> Task:
    command: list[str | Path] = ["tournament", "serve", file, "--new", *_page(publish.TOURNAMENT_PORT)]
    return Task("tournament", file, [[*command, "--lan"] if lan else command])


def print_set(folder: Path, paper: str, language: Language) -> Task:
    file = folder / f"press-the-moose-{paper}-{language}.pdf"
    return Task(
        "print", file, [["print", f"--paper={paper}", f"--lang={language}", f"--out={file}"]], result=file
    )


def _review(folder: Path) -> list[str | Path]:
    return ["review", folder, "--port=0", "--no-browser"]


def _page(usual_port: int) -> list[str]:
    return [f"--port={port_if_free(usual_port)}", "--no-browser"]
