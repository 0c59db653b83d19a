"""Judging a game's recording again from its review, with other sides or seats. Corrections are kept."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from referee.errors import Refused
from referee.folder import EARLIER, RECORD, SET, is_later_game
from referee.jobs.job import Task
from referee.judging_form import PlayerForm, player_flags, players_of, variant_flags
from referee.live.store import GameSnapshot
from referee.record.events import Clock, Name, Side


class JudgeAgainForm(Struct):
    """What is left out stays as it was."""

    token_side: Side | None = None
    card_side: Side | None = None
    seats: dict[Name, Clock] = {}


def can_judge_again(game: GameSnapshot) -> bool:
    """Its whole recording must still be there, and no later game may have taken its folder."""
    is_shelved = EARLIER in (folder.name for folder in game.path.absolute().parents[1:3])
    return game.path.name == RECORD and not is_shelved and bool(game.clips.originals())


def task_for(game: GameSnapshot, form: JudgeAgainForm) -> Task:
    if not can_judge_again(game):
        raise Refused("no_recording_kept")
    folder = game.path.absolute().parent
    out = folder.parent if is_later_game(folder) and (folder.parent / RECORD).exists() else folder
    files = [path for path, _ in game.clips.originals()]
    # The game's own set keeps the tokens' ids and names, and which of them is the Moose.
    own_set = [f"--set={out / SET}"] if (out / SET).exists() else []
    return Task("judge", out, [["judge", *files, f"--out={out}", *own_set, *_flags(game, form)]])


def _flags(game: GameSnapshot, form: JudgeAgainForm) -> Iterator[str]:
    played, seats = game.outcome.game, dict(game.outcome.seats)
    if not form.seats.keys() <= seats.keys():
        raise Refused("no_such_seat")
    yield from variant_flags(replace(played, token_side="colour", card_side="colour"))
    yield f"--tokens={form.token_side or played.token_side}"
    yield f"--cards={form.card_side or played.card_side}"
    if not played.open_seats or seats | form.seats != seats or played.head_starts_s:
        players = [
            PlayerForm(name, clock, played.head_start_s(name), name in played.children)
            for name, clock in (seats | form.seats).items()
        ]
        yield from player_flags(players_of(players))
