"""A game told round by round, for the terminal. Names go in as `Text`, so Rich reads no markup in them."""

from collections.abc import Iterator, Mapping, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from referee.labels import labeller
from referee.record.names import before_number, printable
from referee.rules.outcome import Call, JudgedPress, MissedRound, Outcome, Penalty, Question, RuledRound
from referee.rules.stats import player_stats
from referee.words import Label, house_rules, listed, minutes, phrase, say, verdict

CALL_STYLES = {"too_close": "bold yellow", "unrefereed": "yellow"}


def account(outcome: Outcome) -> Text:
    label = labeller(outcome)
    rounds = (*outcome.story, *outcome.after_end)
    lines = (line for ruled in rounds for line in _round(ruled, outcome, label))
    rules = house_rules(outcome.game)
    heading = [_text(f"House rules: {'; '.join(rules)}.", "bold"), Text()] if rules else []
    return Text("\n").join([*heading, *lines, *_ending(outcome, label)])


def _round(ruled: RuledRound | MissedRound, outcome: Outcome, label: Label) -> Iterator[Text]:
    if isinstance(ruled, MissedRound):
        yield _text(phrase("missed_round"), "bold")
        yield from (_text(f"  Score: {scoreline(ruled.scores)}"), Text())
        return

    def named(token: str) -> str:
        is_told = token != outcome.game.moose or label(token).casefold() in ("moose", "the moose", "лось")
        return label(token) if is_told else f"{label(token)} (Moose)"

    leads = f", {ruled.leader} leads" if ruled.leader else ""
    card = ", ".join(map(named, ruled.card)) or "not read"
    yield _text(f"Round {ruled.number}", "bold") + _text(
        f" at {minutes(ruled.shown_at_s)}{leads}. Card: {card}"
    )
    nothing = "No press was seen." if ruled.doubts else "Nobody pressed."
    presses = _in_columns([_press(judged, named) for judged in ruled.presses]) or [nothing]
    yield from (_text(f"  {press}", "dim") for press in presses)
    yield from (Text("  ") + finding for finding in _findings(ruled, label))
    yield Text()


def _press(judged: JudgedPress, named: Label) -> tuple[str, ...]:
    press, remark = judged.press, "" if judged.is_ordinary else say(judged)
    margin = f" ±{press.margin_s:.3f}" if press.margin_s else ""
    return f"{judged.reaction_s:.3f}{margin} s", press.player, named(press.token), remark


def _findings(ruled: RuledRound, label: Label) -> Iterator[Text]:
    for part in ruled.findings:
        told = say(part, "en", label)
        if isinstance(part, Question):
            yield _text(told, "bold yellow")
        elif isinstance(part, Call):
            yield _text(told, CALL_STYLES.get(part.reason, "green"))
        elif isinstance(part, Penalty):
            yield _text(f"Penalty: {told}", "red")
        else:
            yield _text(f"Flag ({phrase(f'name_{part.kind}')}): {told}", "yellow")
    for amendment in ruled.amendments:
        yield _text(f"Correction {amendment.number}. {say(amendment, 'en', label)}", "cyan")
    yield _text(phrase("after_end") if ruled.after_end else f"Score: {scoreline(ruled.scores)}")


def _ending(outcome: Outcome, label: Label) -> Iterator[Text]:
    if outcome.rounds:
        yield from map(_text, (*_in_columns(list(_standings(outcome))), ""))
    for token in outcome.misplaced:
        yield _text(say(token, "en", label), "yellow")
    for number, call in outcome.open_calls:
        yield _text(
            f"Round {number}: {label(call.token)} waits for a ruling; give it with `moose review`.", "yellow"
        )
    if doubted := tuple(dict.fromkeys(str(number) for number, _ in outcome.open_doubts)):
        advice = "What the players did stands; check it with `moose review`."
        yield _text(
            f"{phrase('not_fully_refereed', rounds=listed(doubted), n=len(doubted))} {advice}", "yellow"
        )
    yield _text(verdict(outcome), "bold")


def _standings(outcome: Outcome) -> Iterator[tuple[str, ...]]:
    yield "Player", "Tokens", "Right presses", "Best", "Median"
    for player, stats in sorted(player_stats(outcome).items(), key=lambda item: -outcome.scores[item[0]]):
        times = ("-" if time_s is None else f"{time_s:.2f} s" for time_s in (stats.best_s, stats.median_s))
        yield player, str(outcome.scores[player]), f"{stats.right}/{stats.presses}", *times


def _in_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Unlike Rich's tables, this neither pads nor folds lines that go to a file."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]


def scoreline(scores: Mapping[str, int]) -> str:
    return ", ".join(f"{player}{before_number(player)}{score}" for player, score in scores.items())


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
