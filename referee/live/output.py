"""Acts on each change in the record: prints it, rewrites the replay page and sends it to the tournament."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from referee.account import scoreline
from referee.console import tell
from referee.errors import BadInput
from referee.folder import SET
from referee.labels import labeller
from referee.live.store import GameSnapshot
from referee.named_sets import remember
from referee.replay.page import write_replay
from referee.rules.outcome import Outcome, RuledRound
from referee.words import labelled, listed, say


class OutputWorker:
    """Runs its jobs in order in a thread of its own, so that judging never waits for them."""

    def __init__(self, send: Callable[[Path], None] | None = None) -> None:
        self._send = send
        self._worker = ThreadPoolExecutor(1, "output")
        self._newest: GameSnapshot | None = None  # the last that was noted, which may still be queued
        self._latest: GameSnapshot | None = None
        self._filed: GameSnapshot | None = None
        self._sent: dict[Path, object] = {}

    def note(self, game: GameSnapshot) -> None:
        self._newest = game
        self.later(partial(self._follow, game))

    def say(self, text: str) -> None:
        self.later(partial(tell, text))

    def later(self, job: Callable[[], None]) -> None:
        self._worker.submit(self._attempt, job)

    def close_game(self) -> None:
        """Returns once the game's files are complete, so that they can be moved or left."""
        self._worker.submit(self._attempt, self._close_game).result()

    def close(self) -> None:
        self.close_game()
        self._worker.shutdown()

    def _attempt(self, job: Callable[[], None]) -> None:
        try:
            job()
        except BadInput as error:
            tell(str(error))
        except Exception as error:  # a fault here must be seen, and must not stop the game
            sys.excepthook(type(error), error, error.__traceback__)

    def _follow(self, game: GameSnapshot) -> None:
        if self._latest and self._latest.tag != game.tag:
            self._close_game()
            self._filed = None
        before, self._latest = self._latest or game, game
        for line in _news(before.outcome, game.outcome):
            tell(line)
        # Of several changes that wait, only the last is filed.
        filed = _verdict(self._filed.outcome) if self._filed else ((), ())
        if game is self._newest and _verdict(game.outcome) != filed:
            self._file(game)
        if before.tag == game.tag and before.outcome.token_names != game.outcome.token_names:
            remember(game.path.with_name(SET), game.outcome.token_names)

    def _close_game(self) -> None:
        if self._latest and self._latest is not self._filed:
            self._file(self._latest)

    def _file(self, game: GameSnapshot) -> None:
        self._filed, verdict = game, (game.tag, _verdict(game.outcome))
        if self._send and game.outcome.winners and self._sent.get(game.path) != verdict:
            self._send(game.path.parent)
            self._sent[game.path] = verdict
        write_replay(game.path)


def _verdict(outcome: Outcome) -> tuple[object, object]:
    return outcome.winners, outcome.amendments


def _seen(ruled: RuledRound) -> tuple[object, object]:
    return ruled.closed_at_s, [(doubt.kind, doubt.token) for doubt in ruled.doubts]


def _news(before: Outcome, now: Outcome) -> list[str]:
    lines, told = [], partial(say, label=labeller(now))
    known, known_ones = len(before.rounds), {(a.number, a.undone, a.outranked) for a in before.amendments}
    # A round is printed again if a late press or a doubt has changed it.
    changed = (new for old, new in zip(before.rounds, now.rounds, strict=False) if _seen(old) != _seen(new))
    for ruled in (*changed, *now.rounds[known:]):
        lines += [
            f"Round {ruled.number}: {scoreline(ruled.scores)}",
            *(f"  {told(part)}" for part in ruled.findings),
        ]
    lines += [
        told(each) for each in now.amendments if (each.number, each.undone, each.outranked) not in known_ones
    ]
    lines += [labelled(notice.text, labeller(now)) for notice in now.notices if notice not in before.notices]
    if now.winners and now.winners != before.winners:
        lines.append(f"Won by {listed(now.winners)}.")
    return lines
