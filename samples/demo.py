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
            ("duck", "guitar", "key", "rocket"),
            (
                Press("Ann", "duck", 1.0),
                Press("Bob", "key", 1.12),
                Press("Cleo", "rocket", 1.24, landing="hover"),
                Press("Ann", "guitar", 1.36),
            ),
        ),
        Round(
            ("apple", "cactus", "crown"),
            (
                Press("Cleo", "crown", 1.05),
                Press("Bob", "crown", 1.09),
                Press("Ann", "apple", 1.2, landing="skid"),
                Press("Cleo", "cactus", 1.35),
            ),
        ),
        Round(
            ("fish", "moose", "umbrella"),
            (
                Press("Cleo", "moose", 1.0),
                Press("Ann", "moose", 1.18),
                Press("Bob", "moose", 1.4),
                Press("Bob", "fish", 1.1),
                Press("Cleo", "umbrella", 1.3),
            ),
        ),
        Round(
            ("apple", "butterfly", "sailboat", "snail"),
            (
                Press("Cleo", "apple", 1.1),
                Press("Bob", "snail", 1.0),
                Press("Ann", "sailboat", 1.22),
                Press("Bob", "butterfly", 1.34),
            ),
        ),
        Round(
            ("cat", "heart", "star"),
            (
                Press("Cleo", "star", 1.0),
                Press("Ann", "star", 1.12),
                Press("Bob", "cat", 1.2),
                Press("Cleo", "heart", 1.33),
            ),
        ),
    ),
    seed=1,
    # Arms that lie quite still need no drawing again, which keeps the wait short.
    look=Look(surface="cloth", sway_deg=0),
)
PLAYERS = players_flag(SCRIPT)


def write_demo(video: Path, progress: Progress | None = None) -> None:
    Film(SCRIPT).write_video(video, progress)
