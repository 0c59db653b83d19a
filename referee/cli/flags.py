"""The flags that several commands share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Players = Annotated[
    str | None,
    Option(
        "--players",
        metavar="NAME@SEAT,...",
        help="Names and seats as clock positions, such as Ann@6,Bob@10,Cleo@2; 12 is the top of the "
        "picture. Without it, seats are found from where the arms come in.",
    ),
]
Tokens = Annotated[str, Option("--tokens", metavar="colour|dark", help="The tokens' side in play.")]
Cards = Annotated[str, Option("--cards", metavar="colour|dark", help="The cards' side in play.")]
NoMooseRule = Annotated[bool, Option("--no-moose-rule", help="The Moose is an ordinary token.")]
AnyFingers = Annotated[bool, Option("--any-fingers", help="Accept presses not made with three fingers.")]
Strict = Annotated[bool, Option("--strict", help="A hand that starts early may not press in that round.")]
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


def print_json(value: Mapping[str, object]) -> None:
    """ASCII, so that it survives any pipe's code page."""
    print(json.dumps(value))
