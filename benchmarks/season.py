"""How long the Players page takes to open as the saved games grow in number.

    python -m benchmarks.season [--games 250 500 1000]

Twelve people play made-up games of four, to seven tokens, twenty a week. The home page is served from this
process and fetched over HTTP. Times are processor time, which other programs hardly change; after the first
reading, each is the median of three. The status is 1 if the page takes 2 s for up to 1,000 games that have
been read, or if a game of the most costs half as much again as one of the fewest.
"""

import argparse
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from referee.folder import RECORD
from referee.home.site import ACCESS, Home
from referee.web.server import Server

PROMISED_GAMES, PROMISED_S = 1000, 2.0
MOST_GROWTH = 1.5
PEOPLE = [f"Name {letter}" for letter in "ABCDEFGHIJKL"]
TOKENS = [f"t{number}" for number in range(45)]
FIRST_EVENING = datetime(2025, 1, 6, 19)
GAMES_A_WEEK = 20


def game_lines(number: int) -> Iterator[dict[str, object]]:
    """Each card has two new tokens, and two players race for each."""
    random = Random(number)
    players, free = random.sample(PEOPLE, 4), TOKENS[1:]
    yield {
        "type": "game",
        "format": 1,
        "id": str(number),
        "players": players,
        "tokens": TOKENS,
        "moose": "t0",
    }
    scores, at_s = dict.fromkeys(players, 0), 0.0
    while max(scores.values()) < 7:
        at_s, card, seated = at_s + 10, (free.pop(), free.pop()), random.sample(players, 4)
        yield {"type": "card", "at": at_s, "objects": card}
        for token, first, second in zip(card, seated[:2], seated[2:], strict=True):
            press, landed_s = (
                {"type": "press", "hand": "right", "token": token},
                at_s + random.uniform(0.6, 2),
            )
            yield press | {"player": first, "at": landed_s}
            yield press | {"player": second, "at": landed_s + random.uniform(0.02, 0.4)}
            scores[first] += 1
        yield {"type": "close", "at": at_s + 4}


def save_game(games: Path, number: int) -> None:
    week, place = divmod(number, GAMES_A_WEEK)
    played = FIRST_EVENING + timedelta(weeks=week, minutes=5 * place)
    (folder := games / f"{played:%Y-%m-%d-%H%M%S}-live").mkdir(parents=True)
    (folder / RECORD).write_text("".join(json.dumps(line) + "\n" for line in game_lines(number)), "utf-8")
    os.utime(folder / RECORD, (played.timestamp(),) * 2)


def opening_s(client: httpx.Client, page: str) -> float:
    before_s = time.process_time()
    client.get(page).raise_for_status()
    return time.process_time() - before_s


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, nargs="+", default=[250, 500, PROMISED_GAMES])
    counts, times_s = sorted(set(parser.parse_args().games)), {}
    print("| games | first reading, each new game | Players | one player |\n" + "| ---: " * 4 + "|")
    with TemporaryDirectory() as folder:
        server = Server(ACCESS, 0)
        home = Home(Path(folder), server.url, threading.Event())
        client = httpx.Client(base_url=server.url, trust_env=False, timeout=None)
        with server.serving(home.app()), client:
            for saved, count in zip((0, *counts), counts, strict=False):
                for number in range(saved, count):
                    save_game(home.games.folder, number)
                reading_ms = 1000 * opening_s(client, "/players") / (count - saved)
                if (
                    sum(int(row.split(",")[2]) for row in client.get("/players.csv").text.splitlines()[1:])
                    < count
                ):
                    sys.exit("Not every game was counted.")
                times_s[count], one_s = (
                    median(opening_s(client, page) for _ in range(3))
                    for page in ("/players", f"/players/one?name={PEOPLE[0]}")
                )
                print(
                    f"| {count} | {reading_ms:.1f} ms | {times_s[count]:.2f} s | {one_s:.2f} s |", flush=True
                )
    is_quick = all(time_s < PROMISED_S for count, time_s in times_s.items() if count <= PROMISED_GAMES)
    is_linear = times_s[counts[-1]] / counts[-1] <= MOST_GROWTH * times_s[counts[0]] / counts[0]
    return 0 if is_quick and is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
