"""Seating rounds, and entering and correcting their results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli.flags import Json, print_json
from referee.cli.tournament.shared import By, File, Name, RoundNumber, TableNumber, Yes, make
from referee.errors import BadInput

if TYPE_CHECKING:
    from referee.tournament.store import Change, Event


def seat(file: File, as_json: Json = False, round_number: RoundNumber = None, by: By = None) -> None:
    """Seat the next round, or show the open one. With --round, only show that round."""
    from referee.tournament import rounds

    if round_number is None:
        make(file, by, rounds.seat, aside=as_json)
    _show(file, as_json, round_number)


def cut(
    file: File,
    top: Annotated[int, typer.Option(metavar="N", help="How many go on. One table's worth is the final.")],
    as_json: Json = False,
    yes: Yes = False,
    by: By = None,
) -> None:
    """End the Swiss rounds, and seat the best at knock-out tables."""
    from referee.tournament import rounds

    make(file, by, lambda change: rounds.cut(change, top), yes, aside=as_json)
    _show(file, as_json)


def finish(
    file: File,
    undo: Annotated[bool, typer.Option("--undo", help="Play on after all.")] = False,
    by: By = None,
) -> None:
    """End on the standings as they are, with no final."""
    from referee.tournament import rounds

    make(file, by, lambda change: rounds.finish(change, undo))


def swap(file: File, name: Name, other: Name, yes: Yes = False, by: By = None) -> None:
    """Let two players change places in the open round."""
    from referee.tournament import rounds

    make(file, by, lambda change: rounds.swap(change, name, other), yes)


def unseat(file: File, yes: Yes = False, by: By = None) -> None:
    """Take back the latest round, while it has no results."""
    from referee.tournament import rounds

    make(file, by, rounds.unseat, yes)


def report(
    file: File,
    record: Annotated[
        Path | None, typer.Argument(help="A game.jsonl, or the folder that holds it.", show_default=False)
    ] = None,
    scores: Annotated[
        str | None, typer.Option(metavar="Ann=7,Bob=3", help="A game without a camera.")
    ] = None,
    round_number: RoundNumber = None,
    stopped: Annotated[bool, typer.Option("--stopped", help="Time was called: most tokens win.")] = False,
    names: Annotated[
        str, typer.Option("--as", metavar="Ann,Bob", help="Who the record's players are, in its order.")
    ] = "",
    yes: Yes = False,
    by: By = None,
) -> None:
    """Enter a game. Its players identify the table; entering another result corrects it."""
    from referee.tournament import results
    from referee.tournament.names import parse_scores, split_names
    from referee.tournament.parcel import pack

    terms = results.ResultOptions(round_number, stopped, split_names(names))
    if record is not None and scores is None:
        parcel = pack(record)
        make(file, by, lambda change: results.report_record(change, parcel, terms), yes=yes)
    elif scores is not None and record is None:
        make(file, by, lambda change: results.report_scores(change, parse_scores(scores), terms), yes=yes)
    else:
        raise BadInput("record_or_scores")


def rule(
    file: File,
    table: TableNumber,
    first: Annotated[str | None, typer.Option(metavar="NAME", help="Who was first.")] = None,
    nobody: Annotated[bool, typer.Option("--nobody", help="Nobody won the token.")] = False,
    stands: Annotated[
        bool, typer.Option("--stands", help="Where the camera could not see, what the players did stands.")
    ] = False,
    card: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Which round of the game; by default the open call's."),
    ] = None,
    token: Annotated[
        str | None, typer.Option(metavar="ID", help="Which token; by default the open call's.")
    ] = None,
    round_number: RoundNumber = None,
    yes: Yes = False,
    by: By = None,
) -> None:
    """Settle a close call or a doubt in an entered game, or overrule any call."""
    from referee.tournament.results import find_table, leave_standing, rule_on

    if (first is not None) + nobody + stands != 1:
        raise BadInput("one_ruling")

    def step(change: "Change") -> "list[Event]":
        found = find_table(change.before, table, round_number)
        return leave_standing(change, found, card) if stands else rule_on(change, found, card, token, first)

    make(file, by, step, yes=yes)


def accept(
    file: File,
    table: TableNumber,
    round_number: RoundNumber = None,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Keep the table's result instead.")] = False,
    yes: Yes = False,
    by: By = None,
) -> None:
    """Count what a table sent, and what waits for you: a game set aside, or scores from its slip."""
    from referee.tournament import results

    make(
        file,
        by,
        lambda change: results.accept(
            change, results.find_table(change.before, table, round_number), not dismiss
        ),
        yes=yes,
    )


def withdraw(file: File, table: TableNumber, yes: Yes = False, by: By = None) -> None:
    """Take back a result of the latest round."""
    from referee.tournament import results

    make(file, by, lambda change: results.withdraw(change, results.find_table(change.before, table)), yes=yes)


def undo(
    file: File,
    number: Annotated[
        int | None, typer.Argument(help="Its # in `history`; by default the last.", show_default=False)
    ] = None,
    yes: Yes = False,
    by: By = None,
) -> None:
    """Take back any action, with the later ones that rest on it."""
    from referee.tournament import undoing

    make(file, by, lambda change: undoing.undo(change, number), yes=yes)


def _show(file: Path, as_json: bool, round_number: int | None = None) -> None:
    from referee.tournament.sheets import seating_json
    from referee.tournament.store import Store
    from referee.tournament.terminal import show_round

    rounds = Store(file).read().rounds
    number = round_number or len(rounds)
    if not 1 <= number <= len(rounds):
        raise BadInput("no_such_round", round=number)
    if as_json:
        print_json(seating_json(rounds[number - 1]))
    else:
        show_round(rounds[number - 1])
