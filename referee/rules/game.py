"""A whole game, round by round, up to its end."""

from collections.abc import Iterator
from dataclasses import replace

from referee.record.events import Game, Notice, Record, Take
from referee.rules.holdings import Owners, Win, after_moves, held_by, owner_of
from referee.rules.outcome import Misplaced, Outcome, Round
from referee.rules.plays import Play, sort_into_rounds
from referee.rules.round import TOKENS_TO_WIN, Position, fixed_moose, rule_round


def rule(record: Record) -> Outcome:
    game, plays = record.game, sort_into_rounds(record)
    position = Position(plays.players, {}, {}, _first_leader(game))
    rounds: list[Round] = []
    for play in plays.rounds:
        if _winners(position) or not play.is_over:
            break
        if rounds and position.may_lead:
            position = replace(position, may_lead=_with_newcomers(position.may_lead, rounds[-1], play))
        ruled, owners = rule_round(game, play, position)
        rounds.append(ruled)
        position = _after(game, play, position, ruled, owners)
    winners = _winners(position)
    racing = not winners and len(plays.rounds) > len(rounds)
    follows_table = bool(game.positions) or any(isinstance(event, Take) for event in record.events)
    return Outcome(
        game=game,
        players=plays.players,
        seats=plays.seats,
        rounds=tuple(rounds),
        holdings={player: held_by(position.owners, player) for player in plays.players},
        winners=winners,
        next_leader=None if winners else next(iter(position.may_lead or plays.players), None),
        racing=racing,
        misplaced=tuple(_misplaced(position, rounds, racing)) if follows_table and not winners else (),
        amendments=plays.amendments,
        notices=tuple(event for event in record.events if isinstance(event, Notice)),
    )


def _first_leader(game: Game) -> tuple[str, ...]:
    if game.leader:
        return (game.leader,)
    return () if game.open_seats else game.players[:1]


def _after(game: Game, play: Play, before: Position, ruled: Round, owners: Owners) -> Position:
    may_lead = next_clockwise(ruled.leader, play.players)
    if play.void:
        # It may have been no round at all, or one to play again.
        may_lead = tuple(dict.fromkeys((*may_lead, *before.may_lead)))
    if play.caught_up:
        # The lead moved on in the rounds that went unseen.
        may_lead = tuple(dict.fromkeys((*may_lead, *play.players)))
    return Position(
        before.players, _caught_up(game, play, owners), after_moves(before.lying, play.moves), may_lead
    )


def next_clockwise(leader: str | None, players: tuple[str, ...]) -> tuple[str, ...]:
    if leader is None or leader not in players:
        return ()
    return (players[(players.index(leader) + 1) % len(players)],)


def _with_newcomers(may_lead: tuple[str, ...], last: Round, play: Play) -> tuple[str, ...]:
    """A player found since the last round may have just joined, or have been there all along."""
    return tuple(dict.fromkeys((*next_clockwise(last.leader, play.players), *may_lead)))


def _caught_up(game: Game, play: Play, owners: Owners) -> Owners:
    after = dict(owners)
    for token, player in play.caught_up.items():
        if player is None:
            after.pop(token, None)
        elif token != fixed_moose(game) and owner_of(owners, token) != player:
            after[token] = Win(player, play.number, float("inf"))
    return after


def _winners(position: Position) -> tuple[str, ...]:
    scores = {player: len(held_by(position.owners, player)) for player in position.players}
    most = max(scores.values(), default=0)
    return tuple(sorted(p for p, score in scores.items() if score == most)) if most >= TOKENS_TO_WIN else ()


def _misplaced(position: Position, rounds: list[Round], racing: bool) -> Iterator[Misplaced]:
    # Until the next card, players who owe may still choose what to return.
    penalties = rounds[-1].penalties if rounds and not racing else ()
    unchosen = {(token, penalty.player) for penalty in penalties for token in penalty.unpaid}
    for token in sorted(position.owners.keys() | position.lying.keys()):
        lies_with, belongs_to = position.lying.get(token), owner_of(position.owners, token)
        if lies_with != belongs_to and (token, lies_with) not in unchosen:
            yield Misplaced(token, lies_with, belongs_to)
