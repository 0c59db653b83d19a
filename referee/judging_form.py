"""What pages ask about a game whose recording is to be judged, as flags of `moose judge`."""

from typing import Annotated

from msgspec import Meta, Struct

from referee.errors import Refused
from referee.house_rules import HeadStart
from referee.record.events import MOST_PLAYERS, Clock, Game, Name
from referee.record.names import clean_name
from referee.seats import HOURS, Player
from referee.tournament.state import Variant

SEPARATORS = ",;@"  # of the flags' values


class PlayerForm(Struct):
    name: Name
    clock: Clock
    head_start_s: HeadStart = 0.0
    is_child: bool = False


PlayerForms = Annotated[list[PlayerForm], Meta(max_length=MOST_PLAYERS)]


def players_of(forms: PlayerForms) -> list[Player]:
    """With none, the seats are found from the arms."""
    players = [Player(clean_name(f.name), f.clock, f.head_start_s, f.is_child) for f in forms]
    if len(players) == 1:
        raise Refused("one_player")
    if any(sign in player.name for player in players for sign in SEPARATORS):
        raise Refused("sign_in_name")
    names, seats = {p.name.casefold() for p in players}, {p.clock % HOURS for p in players}
    if min(len(names), len(seats)) < len(players):
        raise Refused("same_player")
    return players


def variant_flags(variant: Variant | Game) -> list[str]:
    """The usual sides are left for the picture to tell."""
    switches = {
        "--tokens=dark": variant.token_side == "dark",
        "--cards=dark": variant.card_side == "dark",
        "--no-moose-rule": not variant.moose_rule,
        "--any-fingers": variant.any_fingers,
        "--strict": variant.strict,
    }
    rules = f"--target={variant.target}", f"--close-calls={variant.close_calls}"
    return [*rules, *(flag for flag, is_on in switches.items() if is_on)]


def player_flags(players: list[Player]) -> list[str]:
    flags = ["--players=" + ",".join(f"{p.name}@{p.clock:g}" for p in players)] if players else []
    flags += [f"--child={p.name}" for p in players if p.is_child]
    return flags + [
        f"--head-start={p.name}={p.head_start_s:f}" for p in players if p.head_start_s or p.is_child
    ]
