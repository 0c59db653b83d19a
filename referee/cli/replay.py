"""`moose replay`."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from referee.cli import flags
from referee.console import tell
from referee.folder import PAGE, record_in
from referee.record.events import Record


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    record: flags.Record,
    as_json: flags.Json = False,
    page: Annotated[
        bool, typer.Option("--page", help="Also write the replay page anew, beside the record.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write the replay page there.")
    ] = None,
    no_moose_rule: flags.NoMooseRule = False,
    any_fingers: flags.AnyFingers = False,
    strict: flags.Strict = False,
) -> None:
    """Rule again on a saved game record."""
    from referee.cli.terminal import print_account, tell_warnings
    from referee.record.reading import read_record
    from referee.result import result_json
    from referee.rules.game import rule

    record = record_in(record)
    saved = _under_house_rules(read_record(record), no_moose_rule, any_fingers, strict)
    if page or out:
        from referee.replay.page import write_replay

        tell(f"Replay: {write_replay(record, out / PAGE if out else None, saved)}")
    if as_json:
        flags.print_json(result_json(rule(saved)))
    else:
        print_account(saved)
    tell_warnings(saved)


def _under_house_rules(record: Record, no_moose_rule: bool, any_fingers: bool, strict: bool) -> Record:
    game = replace(
        record.game,
        moose_rule=record.game.moose_rule and not no_moose_rule,
        any_fingers=record.game.any_fingers or any_fingers,
        strict=record.game.strict or strict,
    )
    return replace(record, game=game)
