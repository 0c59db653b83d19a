"""The seeded sets of simulated games that accuracy is measured on."""

import random
from dataclasses import replace
from typing import get_args

from samples.composing import Wishes, compose
from samples.kinds import Side, Surface, TokenShape
from samples.rulings import FlagKind
from samples.script import Look, Rules, Script, dimmed

_HARD_GAMES, _RACE_GAMES = 30, 30
# Half of the races are closer than a frame. So near to a dead heat, each gap is as likely as any other.
_GAPS_S = (*(ms / 1000 for ms in range(2, 33, 2)), *(ms / 1000 for ms in range(34, 290, 16)))
_FIRST_SEED = 1000  # apart from the small seeds that tests and tuning use


def quick_set() -> dict[str, Script]:
    wood_60 = Look(fps=60, exposure_s=1 / 200, surface="wood", shape="square", sound_offset_s=-0.03)
    rough = Look(surface="checked", tilt_deg=10, light=0.6, noise=3, sound="chatter", sound_offset_s=0.05)
    wishes = {
        "races": Wishes(3, 3, contests=1),
        "races-60-fps": Wishes(4, 2, contests=1, look=wood_60),
        "rough": Wishes(3, 3, mishaps=("false_moose", "false_start"), rules=Rules(tokens="dark"), look=rough),
        "silent": Wishes(
            2,
            3,
            mishaps=("lifted", "bad_form"),
            rules=Rules(cards="dark"),
            look=Look(shape="die_cut", sound="none"),
        ),
    }
    return {name: compose(_FIRST_SEED + n, each) for n, (name, each) in enumerate(wishes.items())}


def races_set() -> dict[str, Script]:
    """Contests at tables that are set up as the guide says: 2 to 4 players, good light, and sound."""
    return {f"races-{n:02}": compose(3 * _FIRST_SEED + n, _races(n)) for n in range(_RACE_GAMES)}


def hard_set() -> dict[str, Script]:
    """Up to six players in a heap, mishaps, and cameras that are slow, silent, dim, tilted or bumped."""
    return {f"game-{n:02}": compose(2 * _FIRST_SEED + n, _varied(n)) for n in range(_HARD_GAMES)}


def _races(number: int) -> Wishes:
    rng = random.Random(f"races {number}")
    look = Look(
        fps=rng.choice((30, 60)),
        exposure_s=rng.uniform(1 / 250, 1 / 120),
        camera_mm=rng.uniform(800, 1100),
        sway_deg=rng.uniform(0.1, 0.4),
        surface=rng.choice(get_args(Surface)),
        shape=rng.choice(get_args(TokenShape)),
        sound=rng.choice(("slaps", "chatter")),
        sound_offset_s=rng.uniform(-0.05, 0.08),
    )
    return Wishes(2 + number % 3, contests=0.9, gaps_s=_GAPS_S, look=look)


def _varied(number: int) -> Wishes:
    rng = random.Random(number)
    flags = get_args(FlagKind)
    tokens, cards = rng.choices(get_args(Side), (3, 1), k=2)
    rules = Rules(tokens, cards)
    if number % 3 == 2:
        return Wishes(2 + number % 5, contests=0.65, rules=replace(rules, moose_rule=False), look=_look(rng))
    mishap = flags[(number - number // 3) % len(flags)]
    return Wishes(2 + number % 5, contests=0.65, mishaps=(mishap,), rules=rules, look=_look(rng))


def _look(rng: random.Random) -> Look:
    fps, dim = rng.choice((25, 30, 30, 30, 60, 60)), rng.random() < 0.2
    look = Look(
        size_px=rng.choice(((1280, 720), (1280, 720), (1920, 1080))),
        fps=fps,
        doubled=fps == 60 and rng.random() < 0.25,
        exposure_s=rng.uniform(1 / 250, 1 / 100),
        noise=rng.uniform(1, 2.5),
        tilt_deg=rng.choice((0, 0, 0, 8, -14)),
        bump_at_s=rng.uniform(6, 20) if rng.random() < 0.15 else None,
        surface=rng.choice(get_args(Surface)),
        shape=rng.choice(get_args(TokenShape)),
        clutter=rng.choice((0, 0, 1, 2)),
        sound=rng.choice(("slaps", "slaps", "chatter", "chatter", "silent", "none")),
        sound_offset_s=rng.uniform(-0.05, 0.08),
        camera_mm=rng.uniform(750, 1200),
        sway_deg=rng.uniform(0.1, 0.4),
    )
    return dimmed(look) if dim else look
