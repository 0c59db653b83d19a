"""How long `moose tournament seat` takes, and how good its seating is, as the field grows.

    python benchmarks/seating.py [--players 500 5000] [--rounds 8] [--table-size 4]

Each round is seated by the real command, start-up and the write to disk included. The results in
between are drawn from a seed, with stronger players winning more often. The status is 1 if a round
for up to 500 players takes 5 s or more.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

from referee.tournament.results import ResultOptions, report_scores
from referee.tournament.standings import swiss_order
from referee.tournament.store import Store

PROMISED_PLAYERS = 500
PROMISED_SEATING_S = 5.0
SHUFFLES = 50
COMMAND = (sys.executable, "-m", "referee", "tournament", "seat")


@dataclass(frozen=True)
class Seated:
    wall_s: float
    cpu_s: float
    gap_wins: float  # between a table's best and worst player, on average
    random_gap_wins: float  # the same if the players were shuffled


def seat(store: Store, random: Random) -> Seated:
    before, started_s = os.times(), time.perf_counter()
    subprocess.run([*COMMAND, store.path, "--json"], check=True, capture_output=True)
    wall_s, after = time.perf_counter() - started_s, os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    tournament = store.read()
    wins = swiss_order(tournament)
    tables = [[wins[name] for name in table.players] for table in tournament.rounds[-1].tables]
    everyone = list(wins.values())
    shuffled = [random.sample(everyone, len(table)) for table in tables * SHUFFLES]
    return Seated(wall_s, cpu_s, gap(tables), gap(shuffled))


def gap(tables: list[list[int]]) -> float:
    return mean(max(table) - min(table) for table in tables)


def play(store: Store, skill: dict[str, float], random: Random) -> None:
    with store.change("benchmark") as change:
        for table in change.before.rounds[-1].tables:
            winner = max(table.players, key=lambda name: skill[name] + random.gauss())
            scores = [(name, 7 if name == winner else random.randrange(7)) for name in table.players]
            report_scores(change, scores, ResultOptions())


def measure(players: int, rounds: int, table_size: int, folder: Path) -> float:
    """Prints a row, and returns the slowest round's time."""
    random = Random(players)
    skill = {f"Player {number}": random.gauss() for number in range(players)}
    path = folder / f"{players}.moose"
    store = Store.create(path, list(skill), title="Benchmark", table_size=table_size, seed=1, who="benchmark")
    seated = []
    for number in range(rounds):
        if number:
            play(store, skill, random)
        seated.append(seat(store, random))
    met = Counter(pair for table in store.read().tables() for pair in combinations(sorted(table.players), 2))
    worst_s = max(one.wall_s for one in seated)
    times = (median(one.wall_s for one in seated), worst_s, max(one.cpu_s for one in seated))
    quality = f"{met.total() - len(met)} | {seated[-1].gap_wins:.2f} | {seated[-1].random_gap_wins:.2f}"
    print(f"| {players} | {' | '.join(f'{time_s:.2f} s' for time_s in times)} | {quality} |", flush=True)
    return worst_s


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--players", type=int, nargs="+", default=[37, 500, 1000, 2000, 5000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--table-size", type=int, default=4)
    asked = parser.parse_args()
    print("| players | median round | slowest | most CPU | rematches | gap in wins | gap if shuffled |")
    print("| ---: " * 7 + "|")
    with TemporaryDirectory() as folder:
        worst_s = {
            count: measure(count, asked.rounds, asked.table_size, Path(folder)) for count in asked.players
        }
    return int(
        any(time_s >= PROMISED_SEATING_S for count, time_s in worst_s.items() if count <= PROMISED_PLAYERS)
    )


if __name__ == "__main__":
    sys.exit(main())
