"""One round: awards and steals, then penalties, then what the table made of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from referee.record.events import FlagKind, Game, TokenReturned, TokenTaken
from referee.rules import doubts
from referee.rules import moose as moose_rule
from referee.rules.hands import corrected_tokens, hand_flags, judge_presses
from referee.rules.holdings import Lying, Owners, Win, counted_as, held_by, owner_of, scores_of, taken
from referee.rules.outcome import Call, Flag, JudgedPress, Penalty, RuledRound
from referee.rules.outranking import with_amendments
from referee.rules.plays import Play
from referee.rules.races import Race, settled_for


@dataclass(frozen=True)
class GameState:
    """How things stand between two rounds."""

    players: tuple[str, ...]  # everyone in the record, even if not found yet
    owners: Owners
    lying: Lying
    may_lead: tuple[str, ...]  # whose turn it is comes first; empty when anyone may
    corrected: frozenset[tuple[str, str]] = frozenset()  # tokens, with players who may have lost them so


def rule_round(game: Game, play: Play, before: GameState) -> tuple[RuledRound, Owners]:
    leader = play.card.by or next(iter(before.may_lead or play.players), None)
    presses = judge_presses(game, play, leader)
    moose = fixed_moose(game)
    if play.amendments:
        play = replace(
            play, corrected_tokens=corrected_tokens(game, play, leader) - _maybe_shown(play, moose)
        )
    in_play = () if play.void else doubts.tokens_in_play(play, before.lying)
    races = {
        token: _race(game, play, token, presses, owner_of(before.owners, token))
        for token in (*in_play, *(move.token for move in play.moves), *([moose] if moose else []))
    }
    calls = _object_calls(play, before.lying, [races[token] for token in in_play if token != moose])
    awarded = _awarded(play, before.owners, calls)
    eligible = _eligible(play, before.players, awarded) | dict.fromkeys(game.children, ())
    moose_calls, penalties = _moose(play, races[moose], eligible) if moose else ((), ())
    penalties = tuple(
        replace(penalty, is_waived=True)
        if penalty.player in game.children
        else _with_lapsed(penalty, play, before)
        for penalty in penalties
    )
    returned = {token for penalty in penalties for token in (*penalty.paid, *penalty.unpaid)}
    returned |= doubts.returns_that_stand(play, before.lying, races)
    kept = {token: win for token, win in awarded.items() if token not in returned}
    unwatched = doubts.unwatched_changes(play, before.lying, kept)
    unwatched.pop(moose or "", None)
    owners = counted_as(kept, unwatched, play.number, moose)
    scores = scores_of(owners, before.players)
    ends_game = max(scores.values(), default=0) >= game.target
    flags: Iterable[Flag] = (
        *hand_flags(game, play, leader, presses),
        *_card_flags(play, leader, before.may_lead),
        *_penalty_flags(penalties, next_card_showed=not (play.is_last or ends_game)),
        *_table_flags(game, play, before.lying, awarded, ends_game),
    )
    flags = _without_the_unseen(flags, play, calls, moose)
    if game.excuse_misplaced:
        flags = _without_knock_ons(flags, play, before, calls, penalties)
    ruled = RuledRound(
        number=play.number,
        shown_at_s=play.card.at_s,
        closed_at_s=play.closed_at_s,
        leader=leader,
        card=play.objects,
        presses=presses,
        calls=tuple(sorted((*calls, *moose_calls), key=lambda call: in_play.index(call.token))),
        penalties=penalties,
        flags=() if play.void else _merged(f for f in flags if not play.excused(f.kind, f.player)),
        scores=scores,
        notices=tuple(play.notices),
        void=play.void,
        doubts=tuple(doubts.questions(play, unwatched, (*calls, *moose_calls))),
        owners_before={token: p for p in before.players for token in held_by(before.owners, p)},
        lying_before=before.lying,
    )
    return with_amendments(ruled, play, moose), owners


def fixed_moose(game: Game) -> str | None:
    """The token that is never taken. Without the Moose rule there is none."""
    return game.moose if game.moose_rule else None


def _race(game: Game, play: Play, token: str, presses: Iterable[JudgedPress], owner: str | None) -> Race:
    """An `order` line speaks of the first presses that the camera saw, so it lapses if another one counts."""
    on_token = [judged for judged in presses if judged.press.token == token]
    firsts = {judged.press.player: judged for judged in reversed(on_token)}
    as_seen = {p for p, judged in firsts.items() if judged.void is None and (token, p) not in play.added}
    orders = {pair: order for (on, pair), order in play.orders.items() if on == token and pair <= as_seen}
    valid = [judged.press for judged in on_token if judged.void is None]
    is_moose, is_corrected = token == fixed_moose(game), token in play.corrected_tokens
    return Race(game, token, valid, orders, owner, is_moose, is_corrected)


def _maybe_shown(play: Play, moose: str | None) -> set[str]:
    """The Moose, while it is in doubt whether the card showed it. No correction of a press can tell that."""
    is_unread = not play.objects or any(
        d.kind == "card_unread" and d.token in (moose, None) for d in play.doubts
    )
    return {moose} if moose and moose not in play.objects and is_unread and not play.card_is_fixed else set()


def _object_calls(play: Play, lying: Lying, races: Iterable[Race]) -> list[Call]:
    takers = taken(lying, play.moves)
    calls = []
    for race in races:
        if doubts.table_decides(play, race):
            calls.append(doubts.call_from_table(play, race, lying))
        elif call := race.call(play.rulings.get(race.token)):
            is_settled = _may_settle(play, call) and takers.get(race.token) in call.tied
            calls.append(settled_for(call, takers[race.token]) if is_settled else call)
    return calls


def _may_settle(play: Play, call: Call) -> bool:
    return call.is_open and call.token not in play.unsettled


def _awarded(play: Play, owners: Owners, calls: Iterable[Call]) -> Owners:
    """The owners after the round. A token that is defended keeps the round in which it was first won."""
    awarded = dict(owners)
    for call in calls:
        if call.player and call.effect != "defended":
            times = (press.at_s for press in call.presses if press.player == call.player)
            awarded[call.token] = Win(call.player, play.number, next(times, play.card.at_s))
    return awarded


def _eligible(play: Play, players: Iterable[str], awarded: Owners) -> dict[str, tuple[str, ...]]:
    earlier = {token: win for token, win in awarded.items() if win.round < play.number}
    return {player: held_by(earlier, player)[::-1] for player in players}


def _moose(
    play: Play, race: Race, eligible: moose_rule.Eligible
) -> tuple[tuple[Call, ...], tuple[Penalty, ...]]:
    if play.void:
        return (), ()
    moose, ruling = race.token, play.rulings.get(race.token)
    is_doubted = play.is_doubted(moose)
    is_shown = moose in play.objects or bool(is_doubted and ruling and ruling.player)
    is_unanswered = is_doubted and not (play.card_is_fixed or race.is_corrected)
    if doubts.table_decides(play, race) or (is_unanswered and not is_shown):
        calls = (moose_rule.call_from_payments(race, play, eligible),) if is_shown else ()
        return calls, moose_rule.really_paid(play, play.players, eligible)
    # Of a card that could not be read, nobody knows whether it showed the Moose.
    if not play.objects and not is_shown:
        return (), ()
    call = race.call(ruling) if is_shown else None
    if call and _may_settle(play, call):
        call = moose_rule.settle_by_paying(call, play, eligible)
    penalties = moose_rule.penalties(play, moose, call, race.presses, eligible)
    if is_unanswered and call and not ruling:
        # The contest was seen, but those who were not seen in it are not fined.
        unseen = set(play.players).difference(call.rivals)
        seen_late = (penalty for penalty in penalties if penalty.player not in unseen)
        penalties = (*seen_late, *moose_rule.really_paid(play, unseen, eligible))
    return (call,) if call else (), penalties


def _with_lapsed(penalty: Penalty, play: Play, before: GameState) -> Penalty:
    """Notes payments made with a token that a later correction has taken from the payer."""
    if len(penalty.paid) >= penalty.fine:
        return penalty
    put_back = (m.token for m in play.moves if isinstance(m, TokenReturned) and m.player == penalty.player)
    lost = {token for token, player in before.corrected if player == penalty.player}
    lapsed = (t for t in put_back if t in lost and owner_of(before.owners, t) != penalty.player)
    return replace(penalty, lapsed=tuple(dict.fromkeys(lapsed)))


def _card_flags(play: Play, leader: str | None, may_lead: tuple[str, ...]) -> Iterator[Flag]:
    if may_lead and leader not in may_lead:
        yield Flag("wrong_leader", leader)
    if play.card.peeked:
        yield Flag("peeked", leader)


def _penalty_flags(penalties: Iterable[Penalty], next_card_showed: bool) -> Iterator[Flag]:
    for penalty in penalties:
        if penalty.reason == "moose_missed" or penalty.reason == "false_moose":
            yield Flag(penalty.reason, penalty.player)
        if penalty.unpaid and next_card_showed:
            yield Flag("unpaid_penalty", penalty.player, penalty.unpaid, penalty.lapsed)


def _table_flags(game: Game, play: Play, lying: Lying, awarded: Owners, ends_game: bool) -> Iterator[Flag]:
    # Once the game is won people clear the table, so only the last card's objects are watched.
    moose = fixed_moose(game)
    for token, player in taken(lying, play.moves).items():
        is_watched = (
            token != moose and token not in play.caught_up and (token in play.objects or not ends_game)
        )
        if is_watched and owner_of(awarded, token) != player:
            yield Flag("wrong_take", player, (token,))
    moves = [move for move in play.moves if move.token == moose and not isinstance(move, TokenReturned)]
    if moose and moves and not ends_game:
        yield Flag(
            "moose_moved", next((m.player for m in moves if isinstance(m, TokenTaken)), None), (moose,)
        )


def _without_the_unseen(
    flags: Iterable[Flag], play: Play, calls: Iterable[Call], moose: str | None
) -> Iterator[Flag]:
    """Drops flags about tokens that are in doubt, even once a person has ruled on them."""
    named = {doubt.token for doubt in play.doubts}
    seen_contests = {call.token for call in calls if call.is_contested} - named
    for flag in flags:
        if flag.kind == "unpaid_penalty":
            is_unseen = play.has_gap or play.is_doubted(moose)
        else:
            is_unseen = any(
                token in play.unwatched or (play.is_doubted(token) and token not in seen_contests)
                for token in flag.tokens
            )
        if not is_unseen:
            yield flag


def _without_knock_ons(
    flags: Iterable[Flag], play: Play, before: GameState, calls: Iterable[Call], penalties: Iterable[Penalty]
) -> Iterator[Flag]:
    """Drops flags that arise only because the table already differed from the score."""
    winners = {call.token: call.player for call in calls if call.player}
    fines = {penalty.player: penalty.fine for penalty in penalties}
    for flag in flags:
        if flag.kind == "wrong_take":
            (token,) = flag.tokens
            if token not in winners and before.lying.get(token) != owner_of(before.owners, token):
                continue
        elif flag.kind == "unpaid_penalty" and flag.player:
            player = flag.player
            had = {t for t, holder in before.lying.items() if holder == player == winners.get(t, player)}
            paid = {move.token for move in play.moves if isinstance(move, TokenReturned)} & had
            if len(paid) >= min(fines[player], len(had)):
                continue
        yield flag


def _merged(flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """One flag for each kind and player."""
    tokens: dict[tuple[FlagKind, str | None], set[str]] = defaultdict(set)
    first: dict[tuple[FlagKind, str | None], Flag] = {}
    for flag in flags:
        tokens[flag.kind, flag.player].update(flag.tokens)
        first.setdefault((flag.kind, flag.player), flag)
    merged = (replace(first[key], tokens=tuple(sorted(named))) for key, named in tokens.items())
    return tuple(sorted(merged, key=lambda flag: (flag.kind, flag.player or "")))
