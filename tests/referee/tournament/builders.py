"""Small tournaments and game records for the tests."""

import json
from random import Random

from referee.tournament import results, rounds
from referee.tournament.parcel import Parcel
from referee.tournament.standings import standings
from referee.tournament.store import Store

TOKENS = ["moose", *(f"t{number}" for number in range(1, 45))]
FOUR = ["Ann", "Bob", "Cleo", "Dan"]


def numbered(count):
    return [f"Player {number:03}" for number in range(1, count + 1)]


def start(folder, names, table_size=4, seed=1):
    return Store.create(
        folder / "cup.moose", names, title="Cup", table_size=table_size, seed=seed, who="tests"
    )


def do(store, step, *arguments, **options):
    """Make one change, and return the kinds of what it said."""
    with store.change("tests") as change:
        return [event.kind for event in step(change, *arguments, **options)]


def seat(store):
    do(store, rounds.seat)
    return tables(store)


def tables(store):
    return [list(table.players) for table in store.read().current.tables]


def type_in(store, scores, **terms):
    return do(store, results.report_scores, list(scores.items()), results.ResultOptions(**terms))


def enter(store, record, **terms):
    return do(store, results.report_record, Parcel(record), results.ResultOptions(**terms))


def random_scores(players, random):
    scores = {name: random.randrange(8) for name in players}
    return scores | {random.choice(players): 7}


def play_round(store, random=None):
    random = random or Random(0)
    games = [random_scores(players, random) for players in seat(store)]
    with store.change("tests") as change:
        for scores in games:
            results.report_scores(change, list(scores.items()), results.ResultOptions())
    return games


def rows(store):
    return {row.player: row for row in standings(store.read())}


def record(players, takers, *more, **game):
    """A card for each of `takers`: a name takes its token, and a tuple of names is too close to call."""
    lines = [{"type": "game", "format": 1, "players": players, "tokens": TOKENS, "moose": "moose", **game}]
    for number, taker in enumerate(takers, start=1):
        at, token = 10.0 * number, f"t{number}"
        lines.append({"type": "card", "at": at, "objects": [token]})
        for name in (taker,) if isinstance(taker, str) else taker:
            press = {
                "at": at + 1 + number / 10,
                "player": name,
                "hand": "left",
                "token": token,
                "margin": 0.01,
            }
            lines.append({"type": "press", **press})
        lines.append({"type": "close", "at": at + 8})
    return "".join(json.dumps(line) + "\n" for line in (*lines, *more)).encode()


def won_by(winner, players, *more, **game):
    return record(players, [winner] * 7, *more, **game)


def decided_by_a_close_call(players, *more, **game):
    """The first two players reach 6 and tie on card 13; the first then takes card 14."""
    one, other = players[:2]
    return record(players, [one, other] * 6 + [(one, other), one], *more, **game)


def ruling(card, player):
    return {"type": "ruling", "round": card, "token": f"t{card}", "player": player}


def doubt(card, token=True):
    """That card's token was hidden; or, without one, its whole round."""
    return {
        "type": "doubt",
        "at": 10.0 * card + 2,
        "kind": "hidden",
        "round": card,
        "token": f"t{card}" if token else None,
    }


def table(store, number=1, round_number=None):
    return results.find_table(store.read(), number, round_number)


def wins(store):
    return {name: row.wins for name, row in rows(store).items() if row.wins}


def send(store, data, round_number=None, **more):
    return do(store, results.receive, Parcel(data, round=round_number, **more))


def first_wins(players):
    """Scores in which each player has one less than the one before."""
    return {name: 7 - at for at, name in enumerate(players)}


def send_slip(store, scores):
    """As the players' phone does."""
    at = store.read().current.table_of(next(iter(scores)))
    return do(store, results.report_from_slip, at, list(scores.items()), False)
