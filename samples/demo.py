"""The sample game: five rounds to a winner, with a close race, a steal, a Moose round and its penalties."""

from pathlib import Path

from .film import Film, Progress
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
                Press("Bob", "cup", 1.12),
                Press("Cleo", "turtle", 1.24, landing="hover"),
                Press("Ann", "guitar", 1.36),
            ),
        ),
        Round(
            ("car", "fir", "key"),
            (
                Press("Cleo", "key", 1.05),
                Press("Bob", "key", 1.09),
                Press("Ann", "car", 1.2, landing="skid"),
                Press("Cleo", "fir", 1.35),
            ),
        ),
        Round(
            ("cherries", "fish", "moose"),
            (
                Press("Cleo", "moose", 1.0),
                Press("Bob", "fish", 1.1),
                Press("Ann", "moose", 1.18),
                Press("Cleo", "cherries", 1.3),
                Press("Bob", "moose", 1.4),
            ),
        ),
        Round(
            ("car", "mushroom", "rocket", "sailboat"),
            (
                Press("Bob", "rocket", 1.0),
                Press("Cleo", "car", 1.1),
                Press("Ann", "sailboat", 1.22),
                Press("Bob", "mushroom", 1.34),
            ),
        ),
        Round(
            ("bell", "heart", "rabbit"),
            (
                Press("Cleo", "heart", 1.0),
                Press("Ann", "heart", 1.12),
                Press("Bob", "rabbit", 1.2),
                Press("Cleo", "bell", 1.33),
            ),
        ),
    ),
    seed=14,
    # Arms that lie quite still need no drawing again, which keeps the wait short.
    look=Look(surface="cloth", sway_deg=0),
)
PLAYERS = players_flag(SCRIPT)


def write_demo(video: Path, progress: Progress | None = None) -> None:
    Film(SCRIPT).write_video(video, progress)
