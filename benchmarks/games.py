"""The seeded sets of simulated games that accuracy is measured on."""

import random
from dataclasses import replace
from typing import get_args

from samples.composing import GameSpec, compose
from samples.kinds import Side, Surface, TokenShape
from samples.pace import Pace
from samples.rulings import FlagKind
from samples.script import HABITS, Habit, Hiding, Look, Rules, Script, dimmed

_HARD_GAMES, _RACE_GAMES = 30, 30
# Half of the races are closer than a frame. So near to a dead heat, each gap is as likely as any other.
_GAPS_S = (*(ms / 1000 for ms in range(2, 33, 2)), *(ms / 1000 for ms in range(34, 290, 16)))
_FIRST_SEED = 1000  # apart from the small seeds that tests and tuning use

# Ranges that reach beyond the ordinary ones. Nothing may be tuned on games that use them.
SLOW = Pace(
    find_s=(1.6, 3.2),
    search_s=(2.5, 8.0),
    gap_s=(0.01, 1.6),
    reach=(1.2, 2.1),
    wander_s=(0.8, 1.7),
    hover_s=(0.6, 1.8),
    drop_s=(0.14, 0.32),
    soft_drop_s=(0.35, 0.7),
    dwell_s=(1.0, 2.3),
    hold_s=(1.2, 2.6),
    carry=(1.3, 1.9),
    grip_s=(0.2, 0.45),
    pause_s=(1.0, 2.8),
    flip_s=(0.7, 1.3),
    linger_s=(1.5, 3.5),
)
QUICK = Pace(
    find_s=(0.7, 1.2),
    search_s=(0.8, 2.2),
    gap_s=(0.004, 0.25),
    reach=(0.55, 0.9),
    wander_s=(0.22, 0.5),
    hover_s=(0.03, 0.2),
    drop_s=(0.035, 0.07),
    soft_drop_s=(0.1, 0.2),
    dwell_s=(0.2, 0.45),
    hold_s=(0.25, 0.6),
    carry=(0.65, 0.95),
    grip_s=(0.03, 0.1),
    pause_s=(0.0, 0.3),
    flip_s=(0.22, 0.4),
    linger_s=(0.15, 0.6),
)
# In what share of lively games each habit shows. The others are in nine of ten.
_HABIT_SHARES: dict[Habit, float] = {"wide": 0.25, "lamps": 0.35, "setup": 0.35, "webcam": 0.7}


def quick_set() -> dict[str, Script]:
    wood_60 = Look(fps=60, exposure_s=1 / 200, surface="wood", shape="square", sound_offset_s=-0.03)
    rough = Look(surface="checked", tilt_deg=10, light=0.6, noise=3, sound="chatter", sound_offset_s=0.05)
    spec = {
        "races": GameSpec(3, 3, contests=1),
        "races-60-fps": GameSpec(4, 2, contests=1, look=wood_60),
        "rough": GameSpec(
            3, 3, mishaps=("false_moose", "false_start"), rules=Rules(tokens="dark"), look=rough
        ),
        "silent": GameSpec(
            2,
            3,
            mishaps=("lifted", "bad_form"),
            rules=Rules(cards="dark"),
            look=Look(shape="die_cut", sound="none"),
        ),
    }
    return {name: compose(_FIRST_SEED + n, _in_view(each)) for n, (name, each) in enumerate(spec.items())}


def quick_lively_set() -> dict[str, Script]:
    """Three rounds each with nearly all habits and many races. One is silent, and one seen from the side."""
    habits = tuple(habit for habit in HABITS if habit not in ("wide", "setup"))
    looks = {"silent": Look(surface="wood", sound="none"), "tilted": Look(tilt_deg=30, sound_offset_s=0.04)}
    return {
        name: compose(seed, GameSpec(3, 3, contests=0.8, look=look, habits=habits, pace=Pace()))
        for seed, (name, look) in enumerate(looks.items(), 8 * _FIRST_SEED)
    }


def races_set() -> dict[str, Script]:
    """Contests at tables that are set up as the guide says: 2 to 4 players, good light, and sound."""
    return {f"races-{n:02}": compose(3 * _FIRST_SEED + n, _in_view(_races(n))) for n in range(_RACE_GAMES)}


def hard_set() -> dict[str, Script]:
    """Up to six players in a heap, mishaps, and cameras that are slow, silent, dim, tilted or bumped."""
    return {f"game-{n:02}": compose(2 * _FIRST_SEED + n, _in_view(_varied(n))) for n in range(_HARD_GAMES)}


def lively_set(first_seed: int = 4 * _FIRST_SEED, count: int = 30) -> dict[str, Script]:
    """Whole games of 2 to 5 ordinary players, with nearly all habits at once. A seed alone makes a game."""
    return {f"lively-{seed}": _lively(seed, Pace()) for seed in range(first_seed, first_seed + count)}


def unseen_pace_set(first_seed: int = 5 * _FIRST_SEED, count: int = 10) -> dict[str, Script]:
    """Lively games that are by turns slower and quicker than any in the lively set."""
    seeds = range(first_seed, first_seed + count)
    # The number of players repeats every four seeds, so the turns slip by one then.
    return {f"unseen-pace-{seed}": _lively(seed, QUICK if (seed + seed // 4) % 2 else SLOW) for seed in seeds}


def hidden_set(first_seed: int = 6 * _FIRST_SEED, count: int = 30) -> dict[str, Script]:
    """Lively games in which heads hide presses, presses land under arms, and runs of frames go missing."""
    seeds = range(first_seed, first_seed + count)
    return {f"hidden-{seed}": _lively(seed, Pace(), "frequent") for seed in seeds}


def habits_set(first_seed: int = 7 * _FIRST_SEED, count: int = len(HABITS) + 1) -> dict[str, Script]:
    """Three rounds with no habit, then three with each habit alone."""
    alone: list[tuple[Habit, ...]] = [(), *((habit,) for habit in HABITS)]
    return {
        f"habit-{''.join(habits) or 'none'}": compose(seed, GameSpec(3, 3, habits=habits, pace=Pace()))
        for seed, habits in enumerate(alone[:count], first_seed)
    }


def _in_view(spec: GameSpec) -> GameSpec:
    """For the sets that measure the timing of races, which a hidden press says nothing about."""
    return replace(spec, hiding="avoided")


def _lively(seed: int, pace: Pace, hiding: Hiding = "natural") -> Script:
    rng = random.Random(f"lively {seed}")
    needed = ("heads",) if hiding == "frequent" else ()
    habits = tuple(each for each in HABITS if rng.random() < _HABIT_SHARES.get(each, 0.9) or each in needed)
    look = Look(
        size_px=(1920, 1080) if rng.random() < (0.4 if "wide" in habits else 0.03) else (1280, 720),
        fps=rng.choices((25, 30, 60), (2, 17, 1))[0],
        exposure_s=rng.uniform(1 / 250, 1 / 90),
        noise=rng.uniform(1, 2.5),
        light=rng.uniform(0.7, 1),
        camera_mm=rng.uniform(850, 1250),
        tilt_deg=rng.choice((0, rng.uniform(-10, 10))),
        sway_deg=rng.uniform(0.1, 0.4),
        surface=rng.choice(get_args(Surface)),
        shape=rng.choice(("round", *get_args(TokenShape))),
        sound="none" if rng.random() < 0.1 else "slaps",
        sound_offset_s=rng.uniform(-0.06, 0.1),
    )
    slips: tuple[FlagKind, ...] = ("false_moose", "moose_missed")
    mishaps = (rng.choice(slips),) if rng.random() < 0.3 else ()
    rules = Rules(*rng.choices(get_args(Side), (6, 1), k=2))
    spec = GameSpec(2 + seed % 4, None, contests=0.4, mishaps=mishaps, rules=rules, look=look)
    return compose(seed, replace(spec, habits=habits, pace=pace, hiding=hiding))


def _races(number: int) -> GameSpec:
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
    return GameSpec(2 + number % 3, contests=0.9, gaps_s=_GAPS_S, look=look)


def _varied(number: int) -> GameSpec:
    rng = random.Random(number)
    flags = get_args(FlagKind)
    tokens, cards = rng.choices(get_args(Side), (3, 1), k=2)
    rules = Rules(tokens, cards)
    if number % 3 == 2:
        return GameSpec(
            2 + number % 5, contests=0.65, rules=replace(rules, moose_rule=False), look=_look(rng)
        )
    mishap = flags[(number - number // 3) % len(flags)]
    return GameSpec(2 + number % 5, contests=0.65, mishaps=(mishap,), rules=rules, look=_look(rng))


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
