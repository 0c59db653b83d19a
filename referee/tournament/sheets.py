"""Seating, standings and history for programs (JSON) and for spreadsheets (CSV)."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict

from referee.tournament.standings import Standing, Swiss
from referee.tournament.state import Tournament, TournamentRound
from referee.tournament.undoing import Step
from referee.tournament.wording import explain, tell

SHOWN_DIGITS = 3
# A spreadsheet takes a cell that starts with one of these for a formula, in any width of script.
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def seating_json(played: TournamentRound) -> dict[str, object]:
    return {
        "round": played.number,
        "tables": [list(table.players) for table in played.tables],
        "stage": played.stage,
        "numbers": [table.number for table in played.tables],
        "waiting": [table.number for table in played.waiting],
    }


def standings_json(tournament: Tournament, standings: Sequence[Standing]) -> dict[str, object]:
    held = [table for table in tournament.tables() if table.is_held]
    return {
        "standings": [_row(standing) for standing in standings],
        "title": tournament.title,
        "round": len(tournament.rounds),
        "over": tournament.is_over,
        "ranked_by": Swiss._fields,
        "held": [{"round": table.round, "table": table.number} for table in held],
    }


def history_json(steps: Sequence[Step]) -> dict[str, object]:
    lines = [
        {
            "at": e.at.isoformat(),
            "who": e.who,
            "kind": e.kind,
            "what": tell(e),
            "number": step.id,
            "undone": step.undone,
        }
        for step in steps
        for e in step.events
    ]
    return {"history": lines}


def standings_csv(standings: Sequence[Standing], semicolons: bool = False) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles Cyrillic.

    Where decimals are written with a comma, Excel splits columns only at semicolons.
    """
    rows = [_row(standing) for standing in standings]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if semicolons else ",")
    writer.writerows([list(row) for row in rows[:1]])
    writer.writerows([_cell(value, semicolons) for value in row.values()] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _row(standing: Standing) -> dict[str, object]:
    row = {
        "rank": standing.rank,
        "player": standing.player,
        "games": standing.games,
        "wins": standing.wins,
        "shared_wins": standing.shared_wins,
        "tokens": standing.tokens,
        **{f"swiss_{criterion}": value for criterion, value in standing.swiss._asdict().items()},
        "rating": standing.rating.mu,
        "rating_sigma": standing.rating.sigma,
        **asdict(standing.statistics),
        "dropped": standing.dropped,
        "why": " ".join(explain(standing)),
    }
    return {
        key: round(value, SHOWN_DIGITS) if isinstance(value, float) else value for key, value in row.items()
    }


def _cell(value: object, decimal_comma: bool) -> object:
    if isinstance(value, float) and decimal_comma:
        return str(value).replace(".", ",")
    if isinstance(value, str):
        return _as_text(value, "," if decimal_comma else ";")
    return int(value) if isinstance(value, bool) else value


def _as_text(text: str, other_delimiter: str) -> str:
    """Excel may split at the other delimiter, by its regional settings, so each piece is guarded."""
    pieces = text.split(other_delimiter)
    guarded = (f"'{piece}" if piece.lstrip(' "').startswith(FORMULA_STARTS) else piece for piece in pieces)
    return other_delimiter.join(guarded)
