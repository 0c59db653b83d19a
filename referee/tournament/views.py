"""What the pages show, worked out once for each state of the file. Serving and export share it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from referee.languages import Language
from referee.tournament.names import alphabetical_key
from referee.tournament.seating import WrongSeats, advancing, left_out, places_that_advance, wrongly_seated
from referee.tournament.sheets import standings_json
from referee.tournament.standings import Standing, standings
from referee.tournament.state import Tournament, TournamentRound, TournamentTable, Variant
from referee.tournament.wording import explain, tell, variant_in_words, who_in_words
from referee.web.pages import Site

SITE = Site("referee.tournament")
PODIUM_PLACES = 3

Page = tuple[str, dict[str, object]]  # a template, and what it needs beyond the view


@dataclass(frozen=True, eq=False)
class View:
    tournament: Tournament

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.tournament)

    @cached_property
    def podium(self) -> dict[int, list[Standing]]:
        """By rank. Two who share first place leave the second step empty."""
        ranks = range(1, PODIUM_PLACES + 1)
        return {rank: rows for rank in ranks if (rows := [row for row in self.standings if row.rank == rank])}

    @cached_property
    def page_of(self) -> dict[str, str]:
        """Pages go by number, since a name may hold anything."""
        return {player.name: f"player-{at}" for at, player in enumerate(self.tournament.players, start=1)}

    @cached_property
    def pages(self) -> dict[str, Page]:
        """The public pages, by name."""
        pages: dict[str, Page] = {"index": self._front(), "standings": ("standings.html", {})}
        pages |= {f"round-{one.number}": ("round.html", {"shown": one}) for one in self.tournament.rounds}
        return pages | {self.page_of[row.player]: ("player.html", {"row": row}) for row in self.standings}

    def _front(self) -> Page:
        if self.tournament.is_over:
            return "podium.html", {}
        return "round.html", {"shown": self.tournament.current}

    @cached_property
    def alphabetical(self) -> list[str]:
        return sorted(self.page_of, key=alphabetical_key)

    @property
    def fastest(self) -> Standing | None:
        timed = [row for row in self.standings if row.statistics.median_reaction_s is not None]
        return min(timed, key=lambda row: row.statistics.median_reaction_s or 0, default=None)

    @property
    def needing_attention(self) -> list[TournamentTable]:
        return [table for table in self.tournament.tables() if table.is_held or table.set_aside]

    @property
    def suggested_cut(self) -> int:
        """One, two or four full tables, and no more than half of the field if it can be helped."""
        field, size = len(self.tournament.players), self.tournament.table_size
        return next((top for top in (4 * size, 2 * size) if top <= field / 2), min(size, field))

    def as_json(self) -> str:
        return json.dumps(standings_json(self.tournament, self.standings), ensure_ascii=False)

    def directory(self, played: TournamentRound) -> list[tuple[str, TournamentTable]]:
        table_of = {name: table for table in played.tables for name in table.players}
        return [(name, table_of[name]) for name in self.alphabetical if name in table_of]

    def absent(self, played: TournamentRound) -> list[str]:
        return [player.name for player in self.tournament.players if played.number in player.misses]

    def away(self, round_number: int) -> set[str]:
        return {player.name for player in self.tournament.players if not player.plays(round_number)}

    def left_out(self, played: TournamentRound) -> list[tuple[str, dict[str, str]]]:
        return list(left_out(self.tournament, played.number))

    def tables_of(self, name: str) -> list[TournamentTable]:
        return [table for played in self.tournament.rounds if (table := played.table_of(name))]

    def places(self, played: TournamentRound) -> int:
        """How many go on from each table of a knock-out round; 0 in any other."""
        return places_that_advance(played, self.tournament.table_size) if played.stage == "knockout" else 0

    def through(self, played: TournamentRound) -> set[str]:
        if played.stage != "knockout":
            return set()
        later = self.tournament.rounds[played.number :]
        return set(later[0].players if later else advancing(self.tournament, played))

    @cached_property
    def wrong_seats(self) -> list[WrongSeats]:
        return wrongly_seated(self.tournament)

    @property
    def variant(self) -> Variant:
        return self.tournament.variant or Variant()

    @cached_property
    def longest_name(self) -> int:
        return max(map(len, self.page_of), default=0)

    def context(self, language: Language, link: Callable[[str], str], served: bool) -> dict[str, object]:
        tellers: tuple[Callable[..., object], ...] = (explain, variant_in_words, who_in_words)
        helpers: dict[str, object] = {
            teller.__name__: partial(teller, language=language) for teller in tellers
        }
        helpers["tell"] = lambda event: tell(event, language)
        return {"view": self, "tournament": self.tournament, "served": served, "link": link, **helpers}
