"""How each player played."""

from dataclasses import dataclass
from statistics import median

from referee.rules.outcome import Outcome


@dataclass(frozen=True)
class PlayerStats:
    presses: int  # void ones too, but for those that a person struck out
    reactions_s: tuple[float, ...]  # of the valid presses on the card's objects
    penalties: int  # tokens returned

    @property
    def right(self) -> int:
        return len(self.reactions_s)

    @property
    def accuracy(self) -> float | None:
        return self.right / self.presses if self.presses else None

    @property
    def best_s(self) -> float | None:
        return min(self.reactions_s, default=None)

    @property
    def median_s(self) -> float | None:
        return median(self.reactions_s) if self.reactions_s else None


def player_stats(outcome: Outcome) -> dict[str, PlayerStats]:
    return {player: _stats(outcome, player) for player in outcome.players}


def _stats(outcome: Outcome, player: str) -> PlayerStats:
    rounds = [ruled for ruled in outcome.rounds if not ruled.void]
    presses = [p for r in rounds for p in r.presses if p.press.player == player and p.void != "struck_out"]
    return PlayerStats(
        presses=len(presses),
        reactions_s=tuple(p.reaction_s for p in presses if p.on_card and p.void is None),
        penalties=sum(penalty.due for r in rounds for penalty in r.penalties if penalty.player == player),
    )
