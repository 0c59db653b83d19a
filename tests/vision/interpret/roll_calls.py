"""Simulated films in which each player presses the Moose before the first card."""

from dataclasses import replace
from unittest.mock import patch

from samples.film import Film
from samples.race import run_race, with_hands
from samples.script import ScriptedPress, ScriptedRound

REACH_S, HOLD_S, PAUSE_S = 1.0, 0.6, 0.2


def film_with_roll_call(script):
    def call_the_roll(stage):
        for player in script.players:
            pressing = with_hands(
                stage, ScriptedRound(("moose",), (ScriptedPress(player.name, "moose", REACH_S),))
            )
            (landed,) = run_race(stage, pressing, stage.quiet_s + PAUSE_S)
            stage.limbs[player.name, landed.hand].withdraw(landed.at_s + HOLD_S)

    with patch("samples.play._lay_out", call_the_roll):
        return Film(replace(script, laying_out=True))
