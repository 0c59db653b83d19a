"""What each button of the home page runs."""

import shutil
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from referee.cli import live
from referee.cli.tournament import publish
from referee.folder import PAGE, RECORD
from referee.home.games import Games, KeptGame
from referee.jobs.job import Task
from referee.languages import Language
from referee.record.events import Side
from referee.record.reading import read_record

Film = Literal["highlights", "video"]


class VariantForm(Struct):
    tokens: Side = "colour"
    cards: Side = "colour"
    moose_rule: bool = True
    any_fingers: bool = False
    strict: bool = False

    def flags(self) -> list[str]:
        switches = {
            "--no-moose-rule": not self.moose_rule,
            "--any-fingers": self.any_fingers,
            "--strict": self.strict,
        }
        return [f"--tokens={self.tokens}", f"--cards={self.cards}", *(f for f, on in switches.items() if on)]


def play(games: Games, camera: str, resumed: KeptGame | None, flags: Sequence[str] = ()) -> Task:
    run = resumed.run if resumed else games.new_run("live")
    command = ["live", f"--camera={camera}", f"--out={run}", *_page(live.TABLE_PORT), *flags]
    # `rmdir` removes only a folder in which nothing was played.
    return Task("play", run, [[*command, "--resume"] if resumed else command], tidy_up=run.rmdir)


def judge(run: Path, files: Sequence[Path], flags: Sequence[str]) -> Task:
    return Task("judge", run, [["judge", *files, f"--out={run}", *flags], _review(run)])


def flags_of(game: KeptGame) -> list[str]:
    """For judging its recording again, in the same way."""
    saved = read_record(game.folder / RECORD).game
    variant = VariantForm(
        saved.token_side, saved.card_side, saved.moose_rule, saved.any_fingers, saved.strict
    )
    seats = ",".join(f"{player}@{clock}" for player, clock in saved.seats.items())
    return variant.flags() + ([f"--players={seats}"] if seats and not saved.open_seats else [])


def review(game: KeptGame) -> Task:
    return Task("review", game.folder, [_review(game.folder)])


def film(game: KeptGame, kind: Film, language: Language) -> Task:
    file = game.folder / f"moose-{game.played:%Y-%m-%d-%H%M}-{kind}.mp4"
    return Task(
        "video", file, [["replay", game.folder, f"--{kind}={file}", f"--lang={language}"]], result=file
    )


def demo(folder: Path) -> Task:
    """The sample game is filmed and judged once. Its replay page is the last thing to be written."""
    if (folder / PAGE).exists():
        return Task("demo", folder, [_review(folder)])

    def drop_if_unfinished() -> None:
        if not (folder / PAGE).exists():
            shutil.rmtree(folder)

    making = ["demo", f"--out={folder}", "--no-browser"]
    return Task("demo", folder, [making, _review(folder)], tidy_up=drop_if_unfinished)


def tournament(file: Path, lan: bool) -> Task:
    command: list[str | Path] = ["tournament", "serve", file, "--new", *_page(publish.TOURNAMENT_PORT)]
    return Task("tournament", file, [[*command, "--lan"] if lan else command])


def print_set(folder: Path, paper: str) -> Task:
    file = folder / f"press-the-moose-{paper}.pdf"
    return Task("print", file, [["print", f"--paper={paper}", f"--out={file}"]], result=file)


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def _review(folder: Path) -> list[str | Path]:
    return ["review", folder, *_page(0)]


def _page(usual_port: int) -> list[str]:
    """The usual port where it is free, since overlays and bookmarks name it."""
    return [f"--port={usual_port if is_free(usual_port) else 0}", "--no-browser"]
