"""Seating, standings and history for programs (JSON) and for spreadsheets (CSV)."""

from collections.abc import Sequence
from dataclasses import asdict

from referee.spreadsheet import as_csv
from referee.tournament.standings import Standing, Swiss
from referee.tournament.state import Tournament, TournamentRound
from referee.tournament.undoing import Step
from referee.tournament.wording import explain, tell

SHOWN_DIGITS = 3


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
    rows = [_row(standing) for standing in standings]
    return as_csv(list(rows[0]) if rows else [], rows, semicolons)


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
