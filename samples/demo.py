"""The sample game: five lively rounds to a winner, with a photo finish, a steal and a Moose round."""

from pathlib import Path

from .film import Film, Progress
from .pace import Pace
from .script import Look, Script, ScriptedPlayer, ScriptedPress, ScriptedRound
from .skeleton import SKIN_TONES, Build
from .truth import players_flag

SCRIPT = Script(
    players=(
        ScriptedPlayer("Ann", 6, Build(SKIN_TONES[0], 0.92, sleeve=(60, 176, 214), habit=1)),
        ScriptedPlayer("Bob", 10, Build(SKIN_TONES[3], 1.0, sleeve=(150, 84, 44), habit=2)),
        ScriptedPlayer("Cleo", 2, Build(SKIN_TONES[2], 0.9, sleeve=(70, 56, 176), habit=3)),
    ),
    rounds=(
        ScriptedRound(
            ("cactus", "cup", "guitar", "turtle"),
            (
                ScriptedPress("Ann", "cactus", 1.0),
                ScriptedPress("Bob", "cup", 1.45),
                ScriptedPress("Cleo", "turtle", 1.9, landing="hover"),
                ScriptedPress("Ann", "guitar", 2.6, landing="soft"),
            ),
        ),
        ScriptedRound(
            ("car", "fir", "key"),
            (
                ScriptedPress("Cleo", "key", 1.6),
                ScriptedPress("Bob", "key", 1.75, against=True),
                ScriptedPress("Ann", "car", 1.2, landing="skid"),
                ScriptedPress("Cleo", "fir", 2.3),
            ),
        ),
        ScriptedRound(
            ("cherries", "fish", "moose"),
            (
                ScriptedPress("Cleo", "moose", 1.0),
                ScriptedPress("Bob", "fish", 1.9, landing="hover"),
                ScriptedPress("Ann", "moose", 1.25),
                ScriptedPress("Cleo", "cherries", 2.2),
                ScriptedPress("Bob", "moose", 1.5),
            ),
        ),
        ScriptedRound(
            ("car", "mushroom", "rocket", "sailboat"),
            (
                ScriptedPress("Bob", "rocket", 1.3),
                ScriptedPress("Ann", "rocket", 1.32, against=True),
                ScriptedPress("Cleo", "car", 2.0),
                ScriptedPress("Bob", "mushroom", 2.8),
            ),
        ),
        ScriptedRound(
            ("bell", "heart", "rabbit"),
            (
                ScriptedPress("Cleo", "heart", 1.7),
                ScriptedPress("Ann", "heart", 1.9),
                ScriptedPress("Bob", "rabbit", 1.2),
                ScriptedPress("Cleo", "bell", 2.5, landing="hover"),
            ),
        ),
    ),
    seed=79,  # one with which every press can be seen
    look=Look(surface="cloth"),
    habits=("heads", "search", "slide", "grab", "cards", "fidget", "room"),
    # Short pauses keep the film, and the wait for it, short.
    pace=Pace(hold_s=(0.6, 1.1), pause_s=(0.2, 0.7), carry=(0.9, 1.2)),
    hiding="avoided",
)
PLAYERS = players_flag(SCRIPT)


def write_demo(video: Path, progress: Progress | None = None) -> None:
    Film(SCRIPT).write_video(video, progress)
