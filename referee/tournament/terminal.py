"""The tournament in a terminal. Names go in as `Text`, so that none is read as markup."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from referee.record.names import printable
from referee.tournament.confirming import Unconfirmed
from referee.tournament.roster import RosterLine
from referee.tournament.seating import wrongly_seated
from referee.tournament.standings import Standing
from referee.tournament.state import Tournament, TournamentRound, TournamentTable
from referee.tournament.store import Event
from referee.tournament.undoing import Step
from referee.tournament.wording import WORDS, explain, tell

PIPE_WIDTH = 1000  # a pipe has no width, and a name cut short there could not be searched for


def say(events: Iterable[Event], aside: bool = False) -> None:
    """`aside` keeps standard output for JSON."""
    for event in events:
        print(_printable(tell(event)), file=sys.stderr if aside else sys.stdout)


def show_round(played: TournamentRound) -> None:
    print(WORDS.say("en", f"stage_{played.stage}", round=played.number))
    rows = [(str(table.number), ", ".join(table.players), _result(table)) for table in played.tables]
    show_table(("Table", "Players, clockwise", "Result"), rows, left=(1, 2))


def show_standings(tournament: Tournament, standings: Sequence[Standing], explained: bool) -> None:
    headings = ("#", "Player", "Games", "Wins", "Alone", "Beaten", "Strength", "Tokens", "Rating", "React")
    rows = [(*_figures(row), *(["\n".join(explain(row))] if explained else [])) for row in standings]
    print(_printable(tournament.title) + (": final standings" if tournament.is_over else ": standings"))
    show_table((*headings, "Why") if explained else headings, rows, left=(1, len(headings)))
    print(WORDS.say("en", "ranked_by") + ("" if explained else " Add --explain for each player's reason."))
    for table in tournament.tables():
        if table.is_held:
            print(f"Not counted yet: {table} is held for a ruling.")
    for wrong in wrongly_seated(tournament):
        print(_printable(WORDS.say("en", "did_wrong_seats", **wrong.facts)))


def show_players(tournament: Tournament) -> None:
    rows = [
        (player.name, "dropped out" if player.dropped else "", ", ".join(map(str, sorted(player.misses))))
        for player in tournament.players
    ]
    show_table(("Player", "", "Misses rounds"), rows, left=(0, 1, 2))


def show_history(steps: Sequence[Step]) -> None:
    rows = [
        (str(step.id), f"{e.at.astimezone():%Y-%m-%d %H:%M:%S}", e.who, "(undone) " * step.undone + tell(e))
        for step in steps
        for e in step.events
    ]
    show_table(("#", "When", "Who", "What"), rows, left=(1, 2, 3))


def show_roster(lines: Sequence[RosterLine]) -> None:
    """Each line, with a tick if it is enrolled and a reason if it is not."""
    for line in lines:
        told = (
            f"skipped, {WORDS.say('en', f'skipped_{line.skipped}')}: {line.text}"
            if line.skipped
            else line.name
        )
        print(_printable(f"[{' ' if line.skipped else 'x'}] {line.number or '':>4}  {told}"))
    if any(line.skipped not in (None, "known") for line in lines):
        print("If a skipped line is a player, add them with `moose tournament join`.")


def agrees(question: Unconfirmed) -> bool:
    print(
        *map(_printable, question.lines("terminal")),
        "Go ahead? [y/N] ",
        sep="\n",
        end="",
        file=sys.stderr,
        flush=True,
    )
    return sys.stdin.readline().strip().lower() in ("y", "yes", "т", "так")


def _result(table: TournamentTable) -> str:
    aside = [f"set aside: {entry.outcome}" for entry in table.set_aside[-1:]]
    if table.entry is None:
        return "\n".join(aside) or "…"
    outcome = table.entry.outcome
    calls = [
        f"too close: --card {call.round} --token {call.token} ({' / '.join(call.players)})"
        for call in outcome.calls
    ]
    calls += [
        f"not seen: --card {doubt.round}" + f" --token {doubt.token}" * bool(doubt.token)
        for doubt in outcome.doubts
    ]
    return "\n".join([f"held for a ruling: {outcome}" if outcome.held else str(outcome), *calls, *aside])


def _figures(row: Standing) -> tuple[str, ...]:
    reaction_s = row.statistics.median_reaction_s
    return (
        str(row.rank),
        row.player + (" (dropped out)" if row.dropped else ""),
        *map(str, (row.games, row.wins, row.wins - row.shared_wins)),
        f"{row.swiss.rivals_beaten:.2f}",
        f"{row.swiss.rivals_strength:.2f}",
        str(row.tokens),
        f"{row.rating.mu:.1f}",
        "" if reaction_s is None else f"{reaction_s:.2f}s",
    )


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int]) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, heading in enumerate(headings):
        grid.add_column(
            heading, justify="left" if at in left else "right", overflow="fold", no_wrap=at not in left
        )
    for row in rows:
        grid.add_row(*(Text(_printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(grid)


def _printable(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
