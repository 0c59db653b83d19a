"""What the set-up page shows of the table, in values that need no vision library."""

from dataclasses import dataclass

from referee.record.events import Place


@dataclass(frozen=True)
class TokenView:
    centre: tuple[int, int]
    outline: tuple[Place, ...]
    radius_px: float
    is_moose: bool


@dataclass(frozen=True)
class TableView:
    """The laid-out table, before a game."""

    size_px: tuple[int, int]
    tokens: tuple[TokenView, ...]
    ready: bool
    notes: tuple[tuple[str, str], ...]  # each piece of advice: its kind, and its English text
