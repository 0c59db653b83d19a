"""Compares the referee's result with a simulated game's truth."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from vision.assignment import best_pairs

Json = dict[str, Any]

# One frame at 30 a second: below it, a race can fall wholly between two frames.
CLOSE_MS = 33
# Rounds are several seconds apart, so a card seen within this time is the same card.
_SAME_ROUND_S = 1.5
# Longer than any round: a press that is badly timed counts as found, and adds to the landing error.
_ANY_TIME_S = 3600.0
# A press counts as hidden if more than this share of the place where it lands is covered.
HIDDEN_SHARE = 0.5


@dataclass
class Score:
    """Of each kind of case: how many there were, and how many turned out each way."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    errors_ms: list[float] = field(default_factory=list)
    margins_ms: list[float] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)

    def note(self, kind: str, verdict: str, detail: str) -> None:
        self.counts[kind, verdict] += 1
        if verdict != "right":
            self.mistakes.append(f"{kind}, {verdict}: {detail}")

    def add(self, other: "Score") -> None:
        self.counts += other.counts
        self.errors_ms += other.errors_ms
        self.margins_ms += other.margins_ms
        self.mistakes += other.mistakes

    def check(self, kind: str, holds: bool, detail: str) -> None:
        self.note(kind, "right" if holds else "wrong", detail)

    def compare(self, kind: str, true: set[Any], found: set[Any], where: str) -> None:
        for item in sorted(true | found, key=str):
            verdict = "invented" if item not in true else "right" if item in found else "missed"
            self.note(kind, verdict, f"{where}: {item}")

    def table(self) -> Json:
        kinds: Json = {}
        for (kind, verdict), count in sorted(self.counts.items()):
            kinds.setdefault(kind, {})[verdict] = count
        times = {"landing error": self.errors_ms, "margin": self.margins_ms}
        return {
            "counts": kinds,
            "median_ms": {name: round(median(ms), 1) for name, ms in times.items() if ms},
        }


def score_game(truth: Json, result: Json, record: list[Json], score: Score) -> None:
    """`record` is the lines that the referee wrote, which hold the margins."""
    names = _name_tokens(truth, result.get("tokens", {}), score)
    margins = {
        (line["player"], line["at"]): line.get("margin", 0) for line in record if line["type"] == "press"
    }
    rounds = [_renamed(ruled, names, margins) for ruled in result.get("rounds", [])]
    matched, invented = _paired_by_time(truth["rounds"], rounds, "shown_at", _SAME_ROUND_S)
    by_sight = bool(truth.get("habits"))  # lively games get figures for visible and hidden cases too
    for number, (true, found) in enumerate(zip(truth["rounds"], matched, strict=True)):
        where = f"round {number + 1} at {true['shown_at']:.1f} s"
        score.note("rounds", "right" if found else "missed", where)
        _score_round(true, found, where, score)
        _score_presses(true["presses"], found.get("presses", []), where, score, by_sight)
        if by_sight:
            _score_trust(true, found, [c for c in truth["contests"] if c["round"] == number], score)
        for contest in truth["contests"]:
            if contest["round"] == number:
                sight = _sight([p for p in true["presses"] if _decides(p, contest)]) if by_sight else None
                _score_contest(contest, found, truth["moose"], where, score, sight)
    for ruled in invented:
        score.note("rounds", "invented", f"at {ruled['shown_at']:.1f} s")
    true_end, end = ((game.get("rounds") or [{}])[-1].get("scores") for game in (truth, result))
    score.check("final scores", end == true_end, f"{end}, not {true_end}")


def _name_tokens(truth: Json, found: Json, score: Score) -> dict[str, str]:
    """The referee's ids and the true names, paired by where the tokens lay."""
    distances_px = {
        (token, name): math.dist((at["x"], at["y"]), (true["x"], true["y"]))
        for token, at in found.items()
        for name, true in truth["tokens"].items()
    }
    names = best_pairs(distances_px, truth["token_px"] / 2)
    score.compare("tokens", set(truth["tokens"]), {names.get(token, f"?{token}") for token in found}, "table")
    return names


def _renamed(ruled: Json, names: dict[str, str], margins: dict[tuple[str, float], float]) -> Json:
    def name(token: str) -> str:
        return names.get(token, f"?{token}")

    presses = [
        press | {"token": name(press["token"]), "margin": margins[press["player"], press["at"]]}
        for press in ruled["presses"]
    ]
    lists = {key: sorted(map(name, ruled[key])) for key in ("card", "too_close")}
    return ruled | lists | {"presses": presses, "awards": {name(t): by for t, by in ruled["awards"].items()}}


def _paired_by_time(
    true: list[Json],
    found: list[Json],
    key: str,
    within_s: float,
    label: Callable[[Json], str] = lambda _: "",
) -> tuple[list[Json], list[Json]]:
    """What was found for each true item, empty if nothing was; and what was found beyond those.

    Only items with the same `label` are paired.
    """
    gaps_s = {
        (row, column): abs(one[key] - other[key])
        for row, one in enumerate(true)
        for column, other in enumerate(found)
        if label(one) == label(other)
    }
    pairs = best_pairs(gaps_s, within_s)
    invented = [item for column, item in enumerate(found) if column not in pairs.values()]
    return [found[pairs[row]] if row in pairs else {} for row in range(len(true))], invented


def _score_round(true: Json, found: Json, where: str, score: Score) -> None:
    for kind, key in (("cards", "card"), ("leaders", "leader")):
        score.check(kind, found.get(key) == true[key], f"{where}: {found.get(key)}, not {true[key]}")
    score.compare("awards", set(true["awards"].items()), set(found.get("awards", {}).items()), where)
    score.compare("flags", _flags(true), _flags(found), where)


def _score_trust(true: Json, found: Json, contests: list[Json], score: Score) -> None:
    """A round is asked if it has a doubt, or leaves open a race that was not close."""
    left_open = set(found.get("too_close", []))
    is_asked = bool(
        found.get("doubts") or left_open - {c["token"] for c in contests if c["gap_ms"] < CLOSE_MS}
    )

    def ruling(ruled: Json) -> object:
        awards = {token: player for token, player in ruled["awards"].items() if token not in left_open}
        fined = {flag for flag in _flags(ruled) if flag[0] == "false_moose"}
        return awards, fined, "moose" in left_open or sorted(ruled["moose_safe"])

    is_right = bool(found) and ruling(found) == ruling(true)
    if found:
        score.counts["rounds not asked", "wrong" if is_asked else "right"] += 1
    score.counts["rounds right or asked", "right" if is_right or is_asked else "wrong"] += 1


def _flags(ruled: Json) -> set[tuple[str, str]]:
    # A record says that the Moose moved, not who moved it.
    return {(f["kind"], "" if f["kind"] == "moose_moved" else f["player"]) for f in ruled.get("flags", [])}


def _sight(presses: list[Json]) -> str:
    return "hidden" if any(p["hidden"] > HIDDEN_SHARE or p["in_outage"] for p in presses) else "visible"


def _decides(press: Json, contest: Json) -> bool:
    return press["token"] == contest["token"] and press["player"] in contest["players"][:2]


def _score_presses(true: list[Json], found: list[Json], where: str, score: Score, by_sight: bool) -> None:
    matched, invented = _paired_by_time(true, found, "at", _ANY_TIME_S, _label)
    for press, seen in zip(true, matched, strict=True):
        verdict, detail = "right" if seen else "missed", f"{where}: {_label(press)} at {press['at']}"
        if by_sight:
            score.counts[f"presses, {_sight([press])}", verdict] += 1
            detail += f", {_sight([press])}"
        score.note("presses", verdict, detail)
        if seen:
            _score_time(seen, press["at"], where, score)
    for press in invented:
        score.note("presses", "invented", f"{where}: {_label(press)} at {press['at']}")


def _label(press: Json) -> str:
    return f"{press['player']} on {press['token']}"


def _score_time(seen: Json, true_s: float, where: str, score: Score) -> None:
    error_ms, margin_ms = 1000 * (seen["at"] - true_s), 1000 * seen["margin"]
    score.errors_ms.append(abs(error_ms))
    score.margins_ms.append(margin_ms)
    detail = f"{where}: {_label(seen)} is off by {error_ms:+.1f} ms, with a margin of {margin_ms:.1f}"
    score.check("margins that cover", abs(error_ms) <= margin_ms, detail)


def _score_contest(
    contest: Json, found: Json, moose: str, where: str, score: Score, sight: str | None
) -> None:
    token, first = contest["token"], contest["players"][0]
    called = found.get("awards", {}).get(token)
    if token == moose and found.get("moose_safe"):
        called = found["moose_safe"][0]
    verdict = "missed" if called is None else "right" if called == first else "wrong"
    kind = f"contests {'under' if contest['gap_ms'] < CLOSE_MS else 'from'} {CLOSE_MS} ms"
    detail = f"{where}: {first} on {token} by {contest['gap_ms']} ms"
    verdict = "too close" if token in found.get("too_close", []) else verdict
    if sight:
        score.counts[f"contests, {sight}", verdict] += 1
    score.note(kind, verdict, detail)
