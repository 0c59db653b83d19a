"""The players' table for programs (JSON) and for spreadsheets (CSV)."""

from collections.abc import Sequence

from referee.season.careers import BEST_KINDS, Best, Career
from referee.spreadsheet import as_csv

SHOWN_DIGITS = 3


def players_json(careers: Sequence[Career]) -> dict[str, object]:
    return {"players": [_row(career) | _details(career) for career in careers]}


def players_csv(careers: Sequence[Career], semicolons: bool = False) -> bytes:
    return as_csv(list(_row(Career(""))), map(_row, careers), semicolons)


def _row(career: Career) -> dict[str, object]:
    bests = career.bests
    row = {
        "player": career.player,
        "games": len(career.games),
        "wins": career.wins,
        "rating": career.rating.mu,
        "rating_sigma": career.rating.sigma,
        "races": career.races,
        "races_won": career.races_won,
        "reaction_s": career.reaction_s,
        **{f"{kind}_s": bests[kind].feat.time_s if kind in bests else None for kind in BEST_KINDS},
    }
    return {key: round(each, SHOWN_DIGITS) if isinstance(each, float) else each for key, each in row.items()}


def _details(career: Career) -> dict[str, object]:
    return {
        "head_to_head": {
            rival: {result: met[result] for result in ("ahead", "level", "behind")}
            for rival, met in career.meetings.items()
        },
        "bests": {kind: _place_of(best) for kind, best in career.bests.items()},
        "weeks": {monday.isoformat(): round(each, SHOWN_DIGITS) for monday, each in career.weeks.items()},
    }


def _place_of(best: Best) -> dict[str, object]:
    day = best.game.played.date()
    return {"date": day.isoformat(), "record": str(best.game.path), "round": best.feat.round}
