"""What really happened in a game, as the referee's result and as its record."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from .kinds import MOOSE, TOKEN_MM, Hand
from .optics import Lens
from .play import PlayedGame, PlayedRound
from .race import LandedPress
from .script import Script
from .stage import HandAction

Json = dict[str, Any]
Sight = Callable[[LandedPress], Json]  # what kept the camera from seeing a press

_TIME_DIGITS = 4  # a tenth of a millisecond


def players_flag(script: Script) -> str:
    return ",".join(f"{name}@{clock:g}" for name, clock in script.seats.items())


def judge_flags(script: Script) -> list[str]:
    rules = script.rules
    flags = ["--players", players_flag(script)]
    flags += ["--tokens", "dark"] * (rules.tokens == "dark") + ["--cards", "dark"] * (rules.cards == "dark")
    switches = {
        "--no-moose-rule": not rules.moose_rule,
        "--any-fingers": rules.any_fingers,
        "--strict": rules.strict,
    }
    return flags + [flag for flag, given in switches.items() if given]


def result(script: Script, game: PlayedGame, lens: Lens, sight: Sight) -> Json:
    pixels = {token: lens.pixel(place) for token, place in sorted(game.places_mm.items())}
    rounds = _until_the_end(game)
    sights = {landed: sight(landed) for acted in rounds for landed in acted.landings}
    moves = [_move(script, landed) | seen for landed, seen in sights.items()]
    moves += [_action(script, action) for action in game.actions]
    return {
        "ready_at": round(game.ready_s, _TIME_DIGITS),
        "token_px": round(TOKEN_MM * lens.px_per_mm, 1),
        "tokens": {token: {"x": round(at.real, 1), "y": round(at.imag, 1)} for token, at in pixels.items()},
        "moose": MOOSE,
        "rounds": [_round(script, acted, sights, is_last=acted is rounds[-1]) for acted in rounds],
        "winners": rounds[-1].ruled.after.winners if rounds else [],
        "contests": [contest for number, acted in enumerate(rounds) for contest in _contests(number, acted)],
        "moves": sorted(moves, key=lambda move: move["at"]),
    }


def record(script: Script, game: PlayedGame) -> list[Json]:
    rules = script.rules
    header = {"type": "game", "format": 1, "players": list(script.seats), "tokens": sorted(script.tokens)}
    header |= {"moose": MOOSE, "moose_rule": rules.moose_rule}
    header |= {"any_fingers": rules.any_fingers, "strict": rules.strict}
    header |= {"leader": game.rounds[0].ruled.leader} if game.rounds else {}
    return [header, *(line for acted in game.rounds for line in _lines(script, acted))]


def _until_the_end(game: PlayedGame) -> tuple[PlayedRound, ...]:
    ends = (number for number, acted in enumerate(game.rounds, 1) if acted.ruled.after.winners)
    return game.rounds[: next(ends, None)]


def _round(script: Script, acted: PlayedRound, sights: dict[LandedPress, Json], is_last: bool) -> Json:
    ruled = acted.ruled
    # A debt is overdue only once another card shows.
    flags = [(kind, player) for kind, player in ruled.flags if not (is_last and kind == "unpaid_penalty")]
    return {
        "shown_at": round(acted.shown_s, _TIME_DIGITS),
        "closed_at": round(acted.closed_s, _TIME_DIGITS),
        "leader": ruled.leader,
        "card": sorted(acted.played.card),
        "presses": [_press(landed) | sights[landed] for landed in acted.landings],
        "awards": ruled.awards,
        "too_close": [],
        "moose_safe": [ruled.moose_safe] if ruled.moose_safe else [],
        "penalties": dict(Counter(ruled.returned.values())),
        "flags": [{"kind": kind, "player": player} for kind, player in flags],
        "scores": ruled.after.scores,
    }


def _press(landed: LandedPress) -> Json:
    return {
        "player": landed.press.player,
        "token": landed.press.token,
        "at": round(landed.at_s, _TIME_DIGITS),
    }


def _move(script: Script, landed: LandedPress) -> Json:
    press = landed.press
    pointing = -landed.pointing.conjugate() if script.look.mirrored else landed.pointing
    how = {"hand": _seen(script, landed.hand), "style": press.landing, "form": press.form}
    where = {"on_fingers": landed.on_fingers, "pointing": [round(pointing.real, 2), round(pointing.imag, 2)]}
    return {"kind": "press", **_press(landed), **how, **where, "feint": press.feint}


def _action(script: Script, action: HandAction) -> Json:
    who = {"player": action.player, "hand": _seen(script, action.hand)}
    return {
        "kind": action.kind,
        **who,
        "token": action.token,
        "at": round(action.at_s, _TIME_DIGITS),
        "style": action.style,
    }


def _contests(number: int, acted: PlayedRound) -> Iterator[Json]:
    for token in sorted(acted.played.card):
        times: dict[str, float] = {}
        for press in acted.ruled.valid:
            if press.token == token:
                times.setdefault(press.player, acted.shown_s + press.after_s)
        if len(times) > 1:
            first, second, *_ = times.values()
            race = {"at": round(first, _TIME_DIGITS), "gap_ms": round((second - first) * 1000, 1)}
            yield {"round": number, "token": token, "players": list(times), **race}


def _lines(script: Script, acted: PlayedRound) -> Iterator[Json]:
    played = acted.played
    peeked = {"peeked": True} if played.peeked else {}
    yield _line("card", acted.shown_s, objects=sorted(played.card), by=acted.ruled.leader, **peeked)
    for player, hand in played.false_starts:
        yield _line("false_start", acted.shown_s, player=player, hand=_seen(script, hand))
    for landed in acted.landings:
        press = landed.press
        who = {"player": press.player, "hand": _seen(script, landed.hand)}
        yield _line(
            "press", landed.at_s, **who, token=press.token, three_fingers=press.form == "three_fingers"
        )
        if landed.left_s:
            yield _line("lift", landed.left_s, **who)
    yield _line("close", acted.closed_s)
    for moved in sorted(acted.moved, key=lambda moved: moved.at_s):
        mover = {} if moved.kind == "shift" else {"player": moved.player}
        yield _line(moved.kind, moved.at_s, token=moved.token, **mover)


def _line(kind: str, at_s: float, **fields: object) -> Json:
    return {"type": kind, "at": round(at_s, _TIME_DIGITS), **fields}


def _seen(script: Script, hand: Hand) -> Hand:
    if script.look.mirrored:
        return "left" if hand == "right" else "right"
    return hand
