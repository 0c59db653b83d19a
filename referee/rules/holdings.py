"""Who has which token: by the rulings, and as the table shows it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from referee.record.events import Move, TokenReturned, TokenTaken


@dataclass(frozen=True)
class Win:
    player: str
    round: int
    at_s: float


# Tokens in the middle are left out of both.
Owners = Mapping[str, Win]
Lying = Mapping[str, str]


def owner_of(owners: Owners, token: str) -> str | None:
    return owners[token].player if token in owners else None


def held_by(owners: Owners, player: str) -> tuple[str, ...]:
    """In the order won; of two won in one round, the one pressed later comes later."""
    held = (token for token, win in owners.items() if win.player == player)
    return tuple(sorted(held, key=lambda token: (owners[token].round, owners[token].at_s, token)))


def scores_of(owners: Owners, players: Iterable[str]) -> dict[str, int]:
    return {player: len(held_by(owners, player)) for player in players}


def counted_as(owners: Owners, holders: Mapping[str, str | None], number: int, moose: str | None) -> Owners:
    """The owners once these tokens count as won at the end of round `number`, or as back in the middle."""
    after = dict(owners)
    for token, player in holders.items():
        if player is None:
            after.pop(token, None)
        elif token != moose and owner_of(owners, token) != player:
            after[token] = Win(player, number, float("inf"))
    return after


def after_moves(lying: Lying, moves: Iterable[Move]) -> dict[str, str]:
    after = dict(lying)
    for move in moves:
        if isinstance(move, TokenTaken):
            after[move.token] = move.player
        elif isinstance(move, TokenReturned):
            after.pop(move.token, None)
    return after


def taken(lying: Lying, moves: Iterable[Move]) -> dict[str, str]:
    """The tokens that ended up in front of someone new."""
    return {
        token: player for token, player in after_moves(lying, moves).items() if lying.get(token) != player
    }
