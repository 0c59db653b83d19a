"""`moose live`, `moose practice`, `moose review` and `moose cameras`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from referee.cli import flags
from referee.console import tell
from referee.errors import BadInput
from referee.folder import record_in
from referee.options import Options

TABLE_PORT = 8737
OUT = Path("moose-live")

Lan = Annotated[bool, Option("--lan", help="Let phones on this network watch. Changes then need the key.")]
Camera = Annotated[
    str | None,
    Option(
        "--camera",
        metavar="phone|NUMBER|NAME|URL|FILE",
        help="A phone, a device, a stream, or a video played at its true speed. By default the first device.",
    ),
]
Resume = Annotated[bool, Option("--resume", help="Carry on the game in --out.")]
SaveVideo = Annotated[
    bool, Option("--save-video", help="Keep the whole video in --out, not only close calls.")
]
EveryFrame = Annotated[
    bool, Option("--every-frame", help="Leave no frame out between races, even if rulings come late.")
]
Tournament = Annotated[
    str | None,
    Option("--tournament", metavar="LINK", help="Take the players from a tournament, and send it the game."),
]
Table = Annotated[
    int | None,
    Option("--table", min=1, metavar="N", help="This table's number; by default the desk's choice."),
]


def register(app: Typer) -> None:
    app.command("live", help="Judge from a camera, with the table page in a browser.")(_table_command(False))
    app.command("practice", help="Test the table in two minutes, and then play.")(_table_command(True))
    for command in (review, cameras):
        app.command()(command)


def _table_command(is_practice: bool) -> Callable[..., None]:
    @flags.with_game_flags
    def live(
        *,
        camera: Camera = None,
        options: Options,
        out: flags.Out = OUT,
        resume: Resume = False,
        save_video: SaveVideo = False,
        every_frame: EveryFrame = False,
        port: flags.Port = TABLE_PORT,
        no_browser: flags.NoBrowser = False,
        lan: Lan = False,
        tournament: Tournament = None,
        table: Table = None,
        as_json: flags.Json = False,
    ) -> None:
        from referee.live.running import PageOptions, run_live
        from referee.live.status import LiveOptions
        from referee.tournament.client import TableLink

        if tournament is None and table is not None:
            raise BadInput("table_without_tournament")
        if is_practice and resume:
            raise BadInput("practice_resumed")
        link = TableLink(tournament, table or 0, tell) if tournament is not None else None
        plan = LiveOptions(
            out or OUT,
            options,
            resume,
            save_video,
            link,
            every_frame,
            stays_up=not as_json,
            practice=is_practice,
        )
        result = run_live(camera, plan, PageOptions(port, lan, not no_browser))
        if as_json:
            print(result)

    return live


def review(
    record: flags.Record, port: flags.Port = TABLE_PORT, no_browser: flags.NoBrowser = False, lan: Lan = False
) -> None:
    """Correct the calls of a judged game, in a browser."""
    from referee.live.running import PageOptions, run_review

    run_review(record_in(record), PageOptions(port, lan, not no_browser))


def cameras(as_json: flags.Json = False) -> None:
    """List this computer's cameras, with their measured rates."""
    from referee.record.names import printable
    from referee.seeing.camera import measured_cameras

    found = measured_cameras()
    if as_json:
        flags.print_json({"cameras": found})
        return
    line = (
        "{number}  {name}: {width}×{height} at {fps} fps; under {close_call_ms} ms may be too close to call"
    )
    for each in found:
        print(printable(line.format(**each)))
    print("Choose one with: moose live --camera NUMBER")
