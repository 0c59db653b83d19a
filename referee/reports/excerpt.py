"""One round of a record as a record of its own, with nobody's name in it."""

from dataclasses import dataclass

from msgspec.structs import replace

from referee.errors import BadInput
from referee.record.events import (
    Card,
    CatchUp,
    Control,
    Correction,
    Doubt,
    End,
    Event,
    Holdings,
    MooseFound,
    Move,
    NewToken,
    NoticeLine,
    Record,
    RoundCorrection,
    Ruling,
    Seat,
    Undo,
)
from referee.record.naming import as_called_now, with_players
from referee.result import Json, round_json
from referee.rules.game import rule
from referee.rules.outcome import RuledRound
from referee.rules.plays import sort_into_rounds

OfTheWholeGame = Correction | Undo | Seat | NewToken | MooseFound | Control | End


def excerpt(record: Record, number: int) -> Record:
    """It begins with what each player then held, and ends with the round's corrections and the next card."""
    outcome, called = rule(record), as_called_now(record)[0]
    if len(outcome.rounds) < number <= len(outcome.played):
        raise BadInput("round_after_win", number=number)
    if not outcome.rounds:
        raise BadInput("none_played", number=number)
    if not 1 <= number <= len(outcome.rounds):
        raise BadInput("round_missing", number=number, count=len(outcome.rounds))
    ruled, play = outcome.rounds[number - 1], sort_into_rounds(record).rounds[number - 1]
    seen, following = _sightings(called, number)
    corrections = _corrections(ruled)
    named = {getattr(line, "player", None) for line in (*seen, *corrections)}
    named |= {*play.players, *ruled.owners_before.values(), *ruled.lying_before.values()}
    named |= {
        p
        for line in (*seen, *corrections)
        for p in getattr(line, "owners", getattr(line, "holders", {})).values()
    }
    players = tuple(player for player in outcome.players if player in named)
    was_out_of_turn = any(f.kind == "wrong_leader" for f in ruled.flags) or play.excused(
        "wrong_leader", ruled.leader
    )
    game = replace(
        outcome.game,
        players=players,
        leader=next((p for p in players if (p != ruled.leader) == was_out_of_turn), None),
        id=None,
        source=None,
        expects_end=False,
        seats={player: outcome.seats[player] for player in players if player in outcome.seats},
        head_starts_s={
            p: head_start_s for p, head_start_s in called.game.head_starts_s.items() if p in players
        },
        children=tuple(player for player in called.game.children if player in players),
        open_seats=len(players) < 2,
        positions={t: at for t in called.game.tokens if (at := outcome.places.at(t, ruled.shown_at_s))},
        token_names={},
        owners=dict(ruled.owners_before),
        lying=dict(ruled.lying_before),
    )
    stand_ins = {player: f"Player {seat}" for seat, player in enumerate(players, 1)}
    lines = (with_players(line, stand_ins.__getitem__) for line in (*seen, *following, *corrections))
    return Record(with_players(game, stand_ins.__getitem__), tuple(lines))


def _sightings(record: Record, number: int) -> tuple[list[Event], list[Card]]:
    """The round's, and the next card without its objects: an unpaid penalty is flagged as that shows."""
    cards = [event for event in record.events if isinstance(event, Card)]
    from_s, to_s = cards[number - 1].at_s, cards[number].at_s if cards[number:] else float("inf")
    lines, current = list[Event](), 0
    for event in record.events:
        current += isinstance(event, Card)
        if isinstance(event, Move | Holdings):
            lines += [event] * (from_s <= event.at_s < to_s)
        elif isinstance(event, Doubt):
            lines += [replace(event, round=None)] * ((event.round or current) == number)
        elif current == number and not isinstance(event, OfTheWholeGame):
            # A notice's text may name a file or a camera.
            lines.append(replace(event, text=event.kind) if isinstance(event, NoticeLine) else event)
    lines.sort(key=lambda line: not isinstance(line, Card))
    return lines, [Card(card.at_s, ()) for card in cards[number : number + 1]]


def _corrections(ruled: RuledRound) -> list[Event]:
    """What was held before the round is in the game line, and the rules find a settled tie by themselves."""
    standing = (each.correction for each in ruled.amendments if not each.undone)
    return [
        replace(line, round=1)
        for line in standing
        if isinstance(line, RoundCorrection)
        and not (isinstance(line, CatchUp) and line.before)
        and not (isinstance(line, Ruling) and line.at_table)
    ]


@dataclass(frozen=True)
class Answers:
    first: Json  # the ruling as the referee gave it
    right: Json | None  # as people corrected it, if they did

    @classmethod
    def of(cls, round_record: Record) -> "Answers":
        seen = tuple(event for event in round_record.events if not isinstance(event, Correction | Undo))
        corrected = ruling_in(round_record) if len(seen) < len(round_record.events) else None
        return cls(ruling_in(replace(round_record, events=seen)), corrected)


def ruling_in(round_record: Record) -> Json:
    """What was decided, without the times, which differ a little with each encoding of a video."""
    rounds = rule(round_record).rounds
    if len(rounds) != 1 or rounds[0].void:
        return {"rounds": sum(not ruled.void for ruled in rounds)}
    ruled = round_json(rounds[0])
    return {
        "rounds": 1,
        **{key: ruled[key] for key in ("awards", "penalties", "scores", "flags")},
        **{key: sorted(ruled[key]) for key in ("card", "too_close", "moose_safe")},
        "doubted": sorted({doubt.token or "" for doubt in rounds[0].doubts}),
    }


def differences(one: Json, other: Json) -> list[str]:
    return [key for key in one | other if one.get(key) != other.get(key)]


def is_right(found: Json, right: Json) -> bool:
    """A person's ruling leaves the tie or the doubt in the round, which a better referee would not have."""
    return not set(differences(found, right)) - {"too_close", "doubted"}
