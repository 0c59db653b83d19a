"""The flags that several commands share."""

import json
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from referee.house_rules import MOST_TO_WIN
from referee.options import options_from

Players = Annotated[
    str | None,
    Option(
        "--players",
        metavar="NAME@SEAT,...",
        help="Names and seats as clock positions, such as Ann@6,Bob@10,Cleo@2; 12 is the top of the "
        "picture. Without it, seats are found from where the arms come in.",
    ),
]
Tokens = Annotated[
    str | None, Option("--tokens", metavar="colour|dark", help="The tokens' side, if the picture misleads.")
]
Cards = Annotated[
    str | None, Option("--cards", metavar="colour|dark", help="The cards' side, if the picture misleads.")
]
NoMooseRule = Annotated[bool, Option("--no-moose-rule", help="The Moose is an ordinary token.")]
AnyFingers = Annotated[bool, Option("--any-fingers", help="Accept presses not made with three fingers.")]
Strict = Annotated[bool, Option("--strict", help="A hand that starts early may not press in that round.")]
Target = Annotated[
    int, Option("--target", min=1, max=MOST_TO_WIN, metavar="N", help="The game ends at this many tokens.")
]
HeadStarts = Annotated[
    list[str] | None,
    Option(
        "--head-start", metavar="NAME=SECONDS", help="That player's presses count as made so much earlier."
    ),
]
Children = Annotated[
    list[str] | None,
    Option("--child", metavar="NAME", help="A head start, any fingers and no fines for that player."),
]
CloseCalls = Annotated[
    str,
    Option(
        "--close-calls", metavar="ask|likeliest|nobody", help="Who gets a token that is too close to call."
    ),
]
Out = Annotated[
    Path | None,
    Option(
        "--out", metavar="DIR", help="Where the record and the replay page go. An earlier game there is kept."
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON, alone, on standard output.")]
Set = Annotated[Path | None, Option("--set", metavar="FILE", help="A saved set of tokens, with their names.")]
Moose = Annotated[
    str | None,
    Option(
        "--moose",
        metavar="TOKEN|X,Y",
        help="Which token is the Moose: its id, its name, or its place in pixels.",
    ),
]
PressModel = Annotated[
    Path | None, Option("--press-model", metavar="FILE", help="Your own weights for the press classifier.")
]
Port = Annotated[
    int, Option("--port", min=0, max=65535, metavar="N", help="The page's port; 0 takes any free one.")
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Do not open the page.")]
Record = Annotated[Path, Argument(metavar="RECORD", help="A game record, or the folder that holds one.")]

# The flag for each parameter of `options_from`.
GAME_FLAGS = {
    "players": Players,
    "tokens": Tokens,
    "cards": Cards,
    "no_moose_rule": NoMooseRule,
    "any_fingers": AnyFingers,
    "strict": Strict,
    "target": Target,
    "head_starts": HeadStarts,
    "children": Children,
    "close_calls": CloseCalls,
    "set_path": Set,
    "moose": Moose,
    "press_model": PressModel,
}


def with_game_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command all of `GAME_FLAGS`, and passes them to it as its `options` parameter.

    Typer reads a command's flags from its signature, and has no other way to share a group of them.
    """

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        options = options_from(**{name: arguments.pop(name) for name in GAME_FLAGS})
        command(options=options, **arguments)

    shared = [p.replace(annotation=GAME_FLAGS[p.name]) for p in signature(options_from).parameters.values()]
    parameters = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for own in signature(command).parameters.values()
        for parameter in (shared if own.name == "options" else [own])
    ]
    with_options.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options


def print_json(value: Mapping[str, object]) -> None:
    """Prints ASCII only, which survives any pipe's code page."""
    print(json.dumps(value))
