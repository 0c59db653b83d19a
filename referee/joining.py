"""A game that nobody had won when the referee saw a new table, and joining it up with the next."""

import re
from pathlib import Path

from referee.errors import BadInput
from referee.folder import LATER_GAME, RECORD, game_folder
from referee.record.events import CatchUp, Event, NewToken, NoticeLine, Record
from referee.record.writing import RecordWriter, last_time_s
from referee.rejudging import same_players
from referee.replay.page import write_replay
from referee.rules.game import rule


def split_notices(earlier: Record, later_path: Path, at_s: float) -> tuple[NoticeLine, NoticeLine] | None:
    """For the earlier record and the later one, unless that game was won or never began."""
    outcome = rule(earlier)
    if outcome.winners or not outcome.rounds:
        return None
    folder = later_path.parent.name
    remedy = f"If both are one game, run `moose join` on {folder}, or set who holds what in it."
    return (
        NoticeLine(last_time_s(earlier), "ended_unwon", f"A new game began before anyone had won. {remedy}"),
        NoticeLine(at_s, "began_anew", f"This game began before anyone had won the last. {remedy}"),
    )


def join_to_previous(path: Path) -> Record:
    """Lets the game in that record go on from the holdings of the one before. It is one correction."""
    later, earlier = RecordWriter(path), RecordWriter(_previous(path))
    later.append(*_lines_that_join(earlier.record, later.record))
    if not any(notice.kind == "joined" for notice in rule(earlier.record).notices):
        text = "This game was joined to the next, which has its final score."
        earlier.append(NoticeLine(last_time_s(earlier.record), "joined", text))
    for writer in (earlier, later):
        write_replay(writer.path)
    return later.record


def _previous(path: Path) -> Path:
    folder = path.resolve().parent
    if not re.fullmatch(LATER_GAME, folder.name):
        raise BadInput("no_earlier_game", path=path)
    return game_folder(folder.parent, int(folder.name.removeprefix("game-")) - 1) / RECORD


def _lines_that_join(earlier: Record, later: Record) -> list[Event]:
    """Within one run, a token that is seen again keeps its id."""
    before, now = rule(earlier), rule(later)
    if before.winners:
        raise BadInput("earlier_game_won")
    if not now.rounds:
        raise BadInput("later_game_empty")
    if 2 * len({*earlier.game.tokens} & {*later.game.tokens}) < len(later.game.tokens):
        raise BadInput("join_other_tokens")
    called = {recorded: name for name, recorded in now.recorded_as.items()}
    same = same_players(before, now)
    owners: dict[str, str | None] = dict.fromkeys(now.rounds[0].owners_before)
    for player, tokens in before.holdings.items():
        if tokens and before.recorded_as[player] not in same:
            raise BadInput("join_no_seat", player=player)
        owners |= dict.fromkeys(tokens, called[same[before.recorded_as[player]]])
    at_s = now.rounds[0].shown_at_s
    unseen = [NewToken(at_s, token) for token in owners if token not in later.game.tokens]
    is_joined = {token: player for token, player in owners.items() if player} == now.rounds[0].owners_before
    return [] if is_joined else [*unseen, CatchUp(1, owners, before=True)]
