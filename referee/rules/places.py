"""Where each token lay, at any time of a game."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from referee.record.events import Move, Place, Press, Record


@dataclass(frozen=True)
class TokenPlaces:
    first: Mapping[str, Place] = field(default_factory=dict)
    moves: Mapping[str, list[tuple[float, Place]]] = field(default_factory=dict)  # earliest first

    @classmethod
    def of(cls, record: Record) -> Self:
        moves = defaultdict(list)
        for event in record.events:
            if isinstance(event, Move) and event.place:
                moves[event.token].append((event.at_s, event.place))
        return cls(record.game.positions, {token: sorted(each) for token, each in moves.items()})

    def at(self, token: str, at_s: float) -> Place | None:
        moves = self.moves.get(token, [])
        earlier = bisect_left(moves, at_s, key=lambda move: move[0])
        return moves[earlier - 1][1] if earlier else self.first.get(token)

    def of_press(self, press: Press) -> Place | None:
        """Its fingertips. A press that a person added has no place but its token's."""
        return press.place or self.at(press.token, press.at_s)
