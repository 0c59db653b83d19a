"""The sample game: five lively rounds to a winner, with a photo finish, a steal and a Moose round."""

from pathlib import Path

from .film import Film, Progress
from .pace import Pace
from .script import Look, Player, Press, Round, Script
from .skeleton import SKIN_TONES, Build
from .truth import players_flag

SCRIPT = Script(
    players=(
        Player("Ann", 6, Build(SKIN_TONES[0], 0.92, sleeve=(60, 176, 214), habit=1)),
        Player("Bob", 10, Build(SKIN_TONES[3], 1.0, sleeve=(150, 84, 44), habit=2)),
        Player("Cleo", 2, Build(SKIN_TONES[2], 0.9, sleeve=(70, 56, 176), habit=3)),
    ),
    rounds=(
        Round(
            ("cactus", "cup", "guitar", "turtle"),
            (
                Press("Ann", "cactus", 1.0),
                Press("Bob", "cup", 1.45),
                Press("Cleo", "turtle", 1.9, landing="hover"),
                Press("Ann", "guitar", 2.6, landing="soft"),
            ),
        ),
        Round(
            ("car", "fir", "key"),
            (
                Press("Cleo", "key", 1.6),
                Press("Bob", "key", 1.75, against=True),
                Press("Ann", "car", 1.2, landing="skid"),
                Press("Cleo", "fir", 2.3),
            ),
        ),
        Round(
            ("cherries", "fish", "moose"),
            (
                Press("Cleo", "moose", 1.0),
                Press("Bob", "fish", 1.9, landing="hover"),
                Press("Ann", "moose", 1.25),
                Press("Cleo", "cherries", 2.2),
                Press("Bob", "moose", 1.5),
            ),
        ),
        Round(
            ("car", "mushroom", "rocket", "sailboat"),
            (
                Press("Bob", "rocket", 1.3),
                Press("Ann", "rocket", 1.32, against=True),
                Press("Cleo", "car", 2.0),
                Press("Bob", "mushroom", 2.8),
            ),
        ),
        Round(
            ("bell", "heart", "rabbit"),
            (
                Press("Cleo", "heart", 1.7),
                Press("Ann", "heart", 1.9),
                Press("Bob", "rabbit", 1.2),
                Press("Cleo", "bell", 2.5, landing="hover"),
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
