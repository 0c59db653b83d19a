"""The personal bests that a game has just brought."""

from dataclasses import dataclass

from referee.record.events import Record
from referee.season.careers import careers
from referee.season.games import key_of
from referee.season.people import Season


@dataclass(frozen=True)
class NewBest:
    player: str
    reaction_s: float


def new_bests(record: Record, season: Season) -> tuple[NewBest, ...]:
    """The quickest presses of that game which beat all of their players' others. A first game beats none."""
    key = key_of(record)
    game = next((game for game in season.games if game.key == key and game.is_finished), None)
    if game is None:
        return ()
    earlier = {career.player: career.bests for career in careers(g for g in season.games if g is not game)}
    return tuple(
        NewBest(player, showing.quickest.time_s)
        for player, showing in game.showings.items()
        if showing.quickest
        and (best := earlier.get(player, {}).get("quickest"))
        and showing.quickest.time_s < best.feat.time_s
    )
