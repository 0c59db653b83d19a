"""The question that the page asks about a doubt. Each answer carries the correction that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass

from referee.live.store import GameSnapshot
from referee.record.evidence import FrameCrop
from referee.rules.outcome import UNWATCHED, Question, RuledRound
from referee.rules.round import fixed_moose

MOST_QUESTION_FRAMES = 4  # as many as fit side by side on a phone


@dataclass(frozen=True)
class AnswerOption:
    player: str | None
    label: str  # the key of the phrase to show if there is no player
    correction: dict[str, object]
    in_force: bool


@dataclass(frozen=True)
class QuestionView:
    ruled: RuledRound
    doubt: Question
    wording: str  # the key of the question's phrase
    answers: list[AnswerOption]
    pictures: list[str]  # their addresses
    others: int  # questions that wait behind this one


def next_question(game: GameSnapshot, shown: RuledRound) -> QuestionView | None:
    """The next open doubt of the round on show, or else of the latest round that has one."""
    ruled = next((each for each in (shown, *reversed(game.outcome.rounds)) if each.open_doubts), None)
    if ruled is None:
        return None
    # Confirming a whole round answers its other questions too, so that one comes last.
    doubt = min(ruled.open_doubts, key=lambda doubt: doubt.token is None)
    wording, answers = _question(game, ruled, doubt)
    pictures = list(_pictures(game, ruled, doubt))
    return QuestionView(ruled, doubt, wording, answers, pictures, len(game.outcome.open_doubts) - 1)


def doubt_frames(game: GameSnapshot, number: int) -> list[tuple[str | None, FrameCrop]]:
    """All frames of a round's doubts, each with its token. A frame keeps its index as more are added."""
    return [(moment.token, frame) for moment in game.evidence.moments(number) for frame in moment.frames]


def _question(game: GameSnapshot, ruled: RuledRound, doubt: Question) -> tuple[str, list[AnswerOption]]:
    token, players = doubt.token, game.outcome.players
    confirm: dict[str, object] = {"type": "confirm", "round": ruled.number, "token": token}
    if token is None:
        return "ask_round", [AnswerOption(None, "round_is_right", confirm, True)]
    if doubt.kind == UNWATCHED:
        catch_up = {"type": "catch_up", "round": ruled.number, "before": doubt.before_card}
        return "ask_held_before" if doubt.before_card else "ask_held", [
            AnswerOption(player, "nobody", catch_up | {"owners": {token: player}}, player == doubt.holder)
            for player in (*players, None)
        ]
    first = next((call.player for call in ruled.calls if call.token == token), None)
    ruling = {"type": "ruling", "round": ruled.number, "token": token}
    if token == fixed_moose(game.record.game):
        # A ruling would make all others pay, so the answer in force only confirms what was paid.
        answers = [
            AnswerOption(p, "", confirm if p == first else ruling | {"player": p}, p == first)
            for p in players
        ]
        return "ask_moose", answers if first else [
            *answers,
            AnswerOption(None, "leave_as_paid", confirm, True),
        ]
    return "ask_token", [
        AnswerOption(p, "nobody", ruling | {"player": p}, p == first) for p in (*players, None)
    ]


def _pictures(game: GameSnapshot, ruled: RuledRound, doubt: Question) -> Iterator[str]:
    """The doubt's own frames, or else those of the whole round's doubt, or else the table at the close."""
    frames = doubt_frames(game, ruled.number)
    own, general = ([n for n, (token, _) in enumerate(frames) if token == t] for t in (doubt.token, None))
    found = own or general
    if len(found) > MOST_QUESTION_FRAMES:
        found = [
            found[step * (len(found) - 1) // (MOST_QUESTION_FRAMES - 1)]
            for step in range(MOST_QUESTION_FRAMES)
        ]
    yield from (f"/pictures/{game.tag}/doubt-{n}/{ruled.number}" for n in found)
    if not found and (seen := game.evidence.round(ruled.number)) and seen.picture.jpeg:
        yield f"/pictures/{game.tag}/table/{ruled.number}"
