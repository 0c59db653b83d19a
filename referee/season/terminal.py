"""The players' table in a terminal."""

from collections.abc import Sequence

from referee.season.careers import Career
from referee.tournament.terminal import show_table


def show_players(careers: Sequence[Career]) -> None:
    if not careers:
        print("No finished game with a named player was found.")
        return
    headings = ("Player", "Games", "Wins", "Rating", "Races won", "Reaction", "Quickest")
    show_table(headings, map(_figures, careers), left=(0,))


def _figures(career: Career) -> tuple[str, ...]:
    quickest = career.bests.get("quickest")
    times_s = career.reaction_s, quickest.feat.time_s if quickest else None
    return (
        career.player,
        str(len(career.games)),
        str(career.wins),
        f"{career.rating.mu:.1f}",
        f"{career.races_won} of {career.races}",
        *("-" if time_s is None else f"{time_s * 1000:.0f} ms" for time_s in times_s),
    )
