"""Saved games, as a club would have them."""

import os
from datetime import datetime

from tests.referee.lines import game, play, press, text_of


def save(folder, day, winner="Ann", loser="Bob", reaction_s=0.8, lead_s=0.05, more=(), **head):
    """A game to two tokens. The winner takes the first in a race, and the second alone and later."""
    rounds = (
        play("key", press(winner, "key", reaction_s), press(loser, "key", reaction_s + lead_s)),
        play("pear", press(winner, "pear", reaction_s + 0.4)),
    )
    head = game(**{"players": (winner, loser), "target": 2, "id": folder.name} | head)
    folder.mkdir(parents=True)
    (record := folder / "game.jsonl").write_text(text_of(*rounds, *more, head=head), "utf-8")
    os.utime(record, (datetime.fromisoformat(f"{day}T19:00").timestamp(),) * 2)
    return record
