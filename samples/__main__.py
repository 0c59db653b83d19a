"""`python -m samples game.mp4`: films a made-up game, and writes its truth beside it."""

from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated, get_args

import typer
from rich.progress import Progress

from .composing import GameSpec, compose
from .film import Film
from .kinds import Side, Surface, TokenShape
from .pace import DRILLED, Pace
from .rulings import FlagKind
from .script import HABITS, Hiding, Look, Rules, Track, dimmed, swapped_tones

# Typer takes a list of choices only as an enumeration.
Mishap = Enum("Mishap", {kind: kind for kind in get_args(FlagKind)})  # type: ignore[misc]
HabitName = Enum("HabitName", {name: name for name in (*HABITS, "all")})  # type: ignore[misc]


def main(
    video: Annotated[Path, typer.Argument(dir_okay=False, help="The MP4 to write.")],
    seed: Annotated[int, typer.Option(min=0)] = 0,
    players: int = 3,
    rounds: Annotated[int, typer.Option(min=0, help="In each game; 0 plays until someone wins.")] = 4,
    games: Annotated[int, typer.Option(min=1)] = 1,
    contests: Annotated[float, typer.Option(min=0, max=1, help="Share of objects that are raced for.")] = 0.5,
    gap_ms: Annotated[list[float] | None, typer.Option(min=0.1, help="A rival's delay; repeatable.")] = None,
    mishap: Annotated[list[Mishap] | None, typer.Option(help="One a round; repeatable.")] = None,
    habit: Annotated[list[HabitName] | None, typer.Option(help="Of real tables; repeatable.")] = None,
    hiding: Annotated[Hiding, typer.Option(help="How often presses are out of sight.")] = "natural",
    token_count: Annotated[int, typer.Option(min=10, max=GameSpec.tokens)] = GameSpec.tokens,
    laying_out: Annotated[bool, typer.Option(help="Start before all tokens are down.")] = False,
    tokens: Side = "colour",
    cards: Side = "colour",
    moose_rule: bool = True,
    any_fingers: bool = False,
    strict: bool = False,
    height: Annotated[int, typer.Option(min=180, max=2160, help="Of the 16:9 picture, in pixels.")] = 720,
    fps: Annotated[int, typer.Option(min=5, max=240)] = 30,
    doubled: Annotated[bool, typer.Option(help="Show every frame twice.")] = False,
    surface: Surface = "cloth",
    shape: TokenShape = "round",
    clutter: Annotated[int, typer.Option(min=0, max=4, help="Mugs and phones.")] = 0,
    tilt: Annotated[float, typer.Option(min=-20, max=20, help="Of the camera, in degrees.")] = 0,
    bump_at: Annotated[float | None, typer.Option(help="When the camera is knocked, in seconds.")] = None,
    dim: bool = False,
    sound: Track = "slaps",
    sound_offset_ms: float = 20,
    mirror: bool = False,
    swap_tones: Annotated[bool, typer.Option(help="Give each player the next one's skin.")] = False,
) -> None:
    """Film a made-up game. NAME.truth.json and NAME.record.jsonl are written beside the video."""
    camera = Look((height * 8 // 9 * 2, height // 2 * 2), fps, doubled, tilt_deg=tilt, bump_at_s=bump_at)
    look = replace(camera, mirrored=mirror, surface=surface, shape=shape, clutter=clutter)
    look = replace(look, sound=sound, sound_offset_s=sound_offset_ms / 1000)
    named = {each.value for each in habit or ()}
    spec = GameSpec(
        players=players,
        rounds=rounds or None,
        games=games,
        contests=contests,
        gaps_s=tuple(gap / 1000 for gap in gap_ms or ()),
        mishaps=tuple(each.value for each in mishap or ()),
        tokens=token_count,
        laying_out=laying_out,
        rules=Rules(tokens, cards, moose_rule, any_fingers, strict),
        look=dimmed(look) if dim else look,
        habits=tuple(name for name in HABITS if named & {name, "all"}),
        pace=Pace() if named else DRILLED,
        hiding=hiding,
    )
    try:
        script = compose(seed, spec)
        _write(Film(swapped_tones(script) if swap_tones else script), video)
    except (ValueError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from error


def _write(film: Film, video: Path) -> None:
    video.parent.mkdir(parents=True, exist_ok=True)
    with Progress(transient=True) as bar:
        task = bar.add_task("Filming", total=film.frame_count)
        film.write(video, lambda done, _: bar.update(task, completed=done))
    typer.echo(f"{video}: {film.duration_s:.1f} s. Judge it with: {' '.join(film.truth()['args'])}")


if __name__ == "__main__":
    typer.run(main)
