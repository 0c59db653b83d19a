"""A whole game, round by round, up to its end."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from referee.record.events import CatchUp, Game, Holdings, NoticeLine, Record, TokenTaken
from referee.rules.doubts import opening_owners
from referee.rules.hands import judge_presses
from referee.rules.holdings import Owners, Win, after_moves, counted_as, held_by, owner_of, scores_of
from referee.rules.outcome import Misplaced, MissedRound, Outcome, RuledRound
from referee.rules.outranking import with_amendments
from referee.rules.places import TokenPlaces
from referee.rules.plays import Play, sort_into_rounds
from referee.rules.round import GameState, fixed_moose, rule_round

# Players have collected and paid within this time of their first move. After a win they clear the table.
TOKENS_SETTLED_WITHIN_S = 8.0


def rule(record: Record) -> Outcome:
    plays = sort_into_rounds(record)
    game = plays.game
    held = {token: Win(player, 0, order) for order, (token, player) in enumerate(game.owners.items())}
    position = GameState(plays.players, held, game.lying, _first_leader(game))
    rounds: list[RuledRound] = []
    missed: list[MissedRound] = []
    for play in plays.rounds:
        if _winners(game, position):
            break
        missed += _missed_rounds(game, play, position.owners, plays.players, before=True)
        position = _opening(game, play, position)
        if not play.is_over:
            break
        if rounds and position.may_lead:
            position = replace(position, may_lead=_with_newcomers(position.may_lead, rounds[-1], play))
        ruled, owners = _rule_up_to_a_win(game, play, position)
        rounds.append(ruled)
        missed += _missed_rounds(game, play, owners, plays.players, before=False)
        position = _after(game, play, position, ruled, owners)
    winners = _winners(game, position)
    racing = not winners and len(plays.rounds) > len(rounds)
    follows_table = bool(game.positions) or any(
        isinstance(event, TokenTaken | Holdings) for event in record.events
    )
    after_end = [_after_the_end(game, play, position) for play in plays.rounds[len(rounds) :] if play.is_over]
    marked = {each.number: each for ruled in (*rounds, *after_end) for each in ruled.amendments}
    return Outcome(
        game=game,
        players=plays.players,
        seats=plays.seats,
        rounds=tuple(rounds),
        holdings={player: held_by(position.owners, player) for player in plays.players},
        winners=winners,
        next_leader=None if winners else _next_leader(position, rounds),
        racing=racing,
        misplaced=tuple(_misplaced(position, rounds, racing)) if follows_table and not winners else (),
        amendments=tuple(marked.get(each.number, each) for each in plays.amendments),
        notices=tuple(event for event in record.events if isinstance(event, NoticeLine)),
        after_end=tuple(after_end),
        missed_rounds=tuple(missed),
        token_names=plays.naming.tokens,
        recorded_as={called: player for player, called in plays.naming.players.items()},
        is_unfinished=record.is_unfinished,
        places=TokenPlaces.of(record),
    )


def _after_the_end(game: Game, play: Play, position: GameState) -> RuledRound:
    ruled = RuledRound(
        number=play.number,
        shown_at_s=play.card.at_s,
        closed_at_s=play.closed_at_s,
        leader=play.card.by,
        card=play.objects,
        presses=judge_presses(game, play, play.card.by),
        calls=(),
        penalties=(),
        flags=(),
        scores=scores_of(position.owners, position.players),
        notices=tuple(play.notices),
        void=play.void,
        after_end=True,
    )
    return with_amendments(ruled, play, fixed_moose(game))


def _missed_rounds(
    game: Game, play: Play, owners: Owners, players: tuple[str, ...], before: bool
) -> Iterator[MissedRound]:
    """Those that people added just before this round, or just after it."""
    after, moose = play.number - before, fixed_moose(game)
    at_s = play.card.at_s if before or play.closed_at_s is None else play.closed_at_s
    if before:
        owners = counted_as(owners, play.lay_before, after, moose)
    for amendment in play.amendments:
        line = amendment.correction
        if amendment.undone or not isinstance(line, CatchUp) or line.before != before:
            continue
        earlier, owners = owners, counted_as(owners, line.owners, after, moose)
        if line.missed_round:
            awards = {token: player for token, player in line.owners.items() if player and token != moose}
            returned = Counter(win.player for token, win in earlier.items() if token not in owners)
            yield MissedRound(after, at_s, awards, dict(returned), scores_of(owners, players), amendment)


def _first_leader(game: Game) -> tuple[str, ...]:
    if game.leader:
        return (game.leader,)
    return () if game.open_seats else game.players[:1]


def _next_leader(position: GameState, rounds: list[RuledRound]) -> str | None:
    """While only one player is known, the lead passes to somebody who is not."""
    if rounds and position.players == (rounds[-1].leader,):
        return None
    return next(iter(position.may_lead or position.players), None)


def _opening(game: Game, play: Play, position: GameState) -> GameState:
    moose = fixed_moose(game)
    play.lay_before.pop(moose or "", None)
    is_under_way = play.lay_before or play.caught_up_before
    return replace(
        position,
        owners=opening_owners(play, position.owners, moose),
        lying={**position.lying, **play.lying_before},
        may_lead=tuple(dict.fromkeys((*position.may_lead, *play.players)))
        if is_under_way
        else position.may_lead,
    )


def _rule_up_to_a_win(game: Game, play: Play, position: GameState) -> tuple[RuledRound, Owners]:
    """Ignores the clearing of the table after a win, which would otherwise change a doubted round."""
    if play.doubts and play.moves:
        early = [move for move in play.moves if move.at_s <= play.moves[0].at_s + TOKENS_SETTLED_WITHIN_S]
        ruled, owners = rule_round(game, replace(play, moves=early), position)
        if max(ruled.scores.values(), default=0) >= game.target:
            return ruled, owners
    return rule_round(game, play, position)


def _after(game: Game, play: Play, before: GameState, ruled: RuledRound, owners: Owners) -> GameState:
    may_lead = next_clockwise(ruled.leader, play.players)
    if play.void:
        # It may have been no round at all, or one to play again.
        may_lead = tuple(dict.fromkeys((*may_lead, *before.may_lead)))
    if play.caught_up or play.has_gap:
        # The lead moved on in the rounds that went unseen.
        may_lead = tuple(dict.fromkeys((*may_lead, *play.players)))
    moved = {
        (t, owners[t].player) for t, to in play.caught_up.items() if t in owners and to != owners[t].player
    }
    claims = {claim for claim in play.corrected_claims if claim[0] != fixed_moose(game)}
    owners = counted_as(owners, play.caught_up, play.number, fixed_moose(game))
    lying = after_moves(before.lying, play.moves) | {
        token: owner_of(owners, token) for token in play.put_right
    }
    with_players = {token: player for token, player in lying.items() if player}
    return GameState(before.players, owners, with_players, may_lead, before.corrected | moved | claims)


def next_clockwise(leader: str | None, players: tuple[str, ...]) -> tuple[str, ...]:
    if leader is None or leader not in players:
        return ()
    return (players[(players.index(leader) + 1) % len(players)],)


def _with_newcomers(may_lead: tuple[str, ...], last: RuledRound, play: Play) -> tuple[str, ...]:
    """A player found since the last round may have just joined, or have been there all along."""
    return tuple(dict.fromkeys((*next_clockwise(last.leader, play.players), *may_lead)))


def _winners(game: Game, position: GameState) -> tuple[str, ...]:
    scores = scores_of(position.owners, position.players)
    most = max(scores.values(), default=0)
    return tuple(sorted(p for p, score in scores.items() if score == most)) if most >= game.target else ()


def _misplaced(position: GameState, rounds: list[RuledRound], racing: bool) -> Iterator[Misplaced]:
    # Until the next card, players who owe may still choose what to return.
    penalties = rounds[-1].penalties if rounds and not racing else ()
    unchosen = {(token, penalty.player) for penalty in penalties for token in penalty.unpaid}
    for token in sorted(position.owners.keys() | position.lying.keys()):
        lies_with, belongs_to = position.lying.get(token), owner_of(position.owners, token)
        if lies_with != belongs_to and (token, lies_with) not in unchosen:
            yield Misplaced(token, lies_with, belongs_to)
