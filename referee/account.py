"""A game told round by round, for the terminal. Names go in as `Text`, so Rich reads no markup in them."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from referee.record.names import printable
from referee.rules.outcome import Call, JudgedPress, Outcome, Penalty, Round
from referee.rules.stats import player_stats
from referee.words import listed, minutes, phrase, say


def account(outcome: Outcome) -> RenderableType:
    return Group(*(part for ruled in outcome.rounds for part in _round(ruled)), *_ending(outcome))


def _round(ruled: Round) -> Iterator[RenderableType]:
    leads = f", {ruled.leader} leads" if ruled.leader else ""
    card = ", ".join(ruled.card) or "not read"
    yield _text(f"Round {ruled.number}", "bold") + _text(
        f" at {minutes(ruled.shown_at_s)}{leads}. Card: {card}"
    )
    yield Padding(Group(_presses(ruled.presses), *_findings(ruled)), (0, 0, 1, 2), expand=False)


def _presses(presses: tuple[JudgedPress, ...]) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    for judged in presses:
        press, remark = judged.press, say(judged) if judged.void or not judged.on_card else ""
        margin = f" ±{press.margin_s:.3f}" if press.margin_s else ""
        cells = (f"{judged.reaction_s:.3f}{margin} s", press.player, press.token, remark)
        table.add_row(*(_text(cell, "dim") for cell in cells))
    return table if presses else _text("Nobody pressed.", "dim")


def _findings(ruled: Round) -> Iterator[Text]:
    for part in ruled.findings:
        if isinstance(part, Call):
            yield _text(say(part), "bold yellow" if part.is_open else "green")
        elif isinstance(part, Penalty):
            yield _text(f"Penalty: {say(part)}", "red")
        else:
            yield _text(f"Flag ({phrase(f'name.{part.kind}')}): {say(part)}", "yellow")
    for amendment in ruled.amendments:
        yield _text(f"Correction {amendment.number}. {say(amendment)}", "cyan")
    yield _text(f"Score: {scoreline(ruled.scores)}")


def _ending(outcome: Outcome) -> Iterator[RenderableType]:
    if outcome.rounds:
        yield Padding(_standings(outcome), (0, 0, 1, 0), expand=False)
    for token in outcome.misplaced:
        yield _text(say(token), "yellow")
    for number, call in outcome.open_calls:
        yield _text(
            f"Round {number}: {call.token} waits for a ruling; give it with `moose review`.", "yellow"
        )
    yield _text(verdict(outcome), "bold")


def _standings(outcome: Outcome) -> Table:
    table = Table("Player", box=None, pad_edge=False)
    for title in ("Tokens", "Right presses", "Best", "Median"):
        table.add_column(title, justify="right")
    for player, stats in sorted(player_stats(outcome).items(), key=lambda item: -outcome.scores[item[0]]):
        times = ("-" if time_s is None else f"{time_s:.2f} s" for time_s in (stats.best_s, stats.median_s))
        table.add_row(_text(player), str(outcome.scores[player]), f"{stats.right}/{stats.presses}", *times)
    return table


def verdict(outcome: Outcome) -> str:
    if not outcome.winners:
        return "No winner yet." if outcome.rounds else "No round was played."
    verb = "wins" if len(outcome.winners) == 1 else "share the win"
    return f"{listed(outcome.winners)} {verb} with {outcome.scores[outcome.winners[0]]} tokens."


def scoreline(scores: Mapping[str, int]) -> str:
    return ", ".join(f"{player} {score}" for player, score in scores.items())


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
