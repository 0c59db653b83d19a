"""The next round's tables: Swiss, then knock-out tables, then the final. Pure, and fixed by the seed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, permutations
from random import Random

from referee.errors import BadInput
from referee.tournament.grouping import Entrant, group, table_sizes
from referee.tournament.standings import swiss_figures, swiss_order
from referee.tournament.state import Stage, Tournament, TournamentRound
from referee.tournament.wording import listed

FEWEST_PLAYERS = 2
# Among players with equal wins, the tie-breaks still pull neighbours together, but less than one win does.
RANK_WEIGHT = 0.9


@dataclass(frozen=True)
class RoundSeating:
    stage: Stage
    tables: list[list[str]]


@dataclass(frozen=True)
class WrongSeats:
    round: int
    seated: list[str]  # who sits there, but has not earned it by the results as they now stand
    due: list[str]  # who has, and does not

    @property
    def facts(self) -> dict[str, str | int]:
        return {"round": self.round, "seated": listed(self.seated), "due": listed(self.due) or "–"}


def next_seating(tournament: Tournament) -> RoundSeating:
    if tournament.current and tournament.is_cut:
        return _knockout(tournament, advancing(tournament, tournament.current))
    return _swiss(tournament)


def cut_seating(tournament: Tournament, top: int) -> RoundSeating:
    """The first knock-out round, or the final at once when the best `top` fit one table."""
    ranked = _present(tournament)
    if not FEWEST_PLAYERS <= top <= len(ranked):
        raise BadInput("no_cut", top=top, most=len(ranked))
    return _knockout(tournament, list(ranked)[:top])


def places_that_advance(knockout: TournamentRound, table_size: int) -> int:
    """Half a full table, and never everyone at the smallest one."""
    smallest = min(len(table.players) for table in knockout.tables)
    return max(1, min(table_size // 2, smallest - 1))


def advancing(
    tournament: Tournament, knockout: TournamentRound, present: Iterable[str] | None = None
) -> list[str]:
    """Equal scores go to the better Swiss standing. One who has left passes their place to the next."""
    order = {name: index for index, name in enumerate(_present(tournament) if present is None else present)}
    through = []
    for table in knockout.tables:
        if outcome := table.outcome:
            ranked = sorted(
                (outcome.place(name), order[name], name) for name in table.players if name in order
            )
            through += [name for *_, name in ranked[: places_that_advance(knockout, tournament.table_size)]]
    return sorted(through, key=order.__getitem__)


def wrongly_seated(tournament: Tournament) -> list[WrongSeats]:
    """The rounds after the cut whose players no longer follow from the results, since one was corrected."""
    found = []
    for earlier, played in pairwise(tournament.rounds):
        if played.stage == "swiss" or earlier.waiting:
            continue
        seated = set(played.players)
        there = seated | {player.name for player in tournament.players if player.plays(played.number)}
        present = [name for name in swiss_order(tournament, lucky=seated) if name in there]
        due = present[: len(seated)] if earlier.stage == "swiss" else advancing(tournament, earlier, present)
        if undue := sorted(seated - set(due)):
            found.append(WrongSeats(played.number, undue, [name for name in due if name not in seated]))
    return found


def left_out(tournament: Tournament, round_number: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Why a round after the cut lacks players who did as well as its last one, as events' kinds and facts."""
    if (played := tournament.rounds[round_number - 1]).stage == "swiss":
        return
    earlier, swiss, seated = (
        tournament.rounds[round_number - 2],
        swiss_figures(tournament),
        set(played.players),
    )
    present = {player.name for player in tournament.players if player.plays(round_number)}
    # The whole field competes for the cut, and each knock-out table for its own places.
    contests = [{name: (0, figures) for name, figures in swiss.items()}]
    if earlier.stage != "swiss":
        games = filter(None, (table.outcome for table in earlier.tables))
        contests = [{name: (-game.place(name), swiss[name]) for name in game.scores} for game in games]
    for merit in contests:
        if (last := min((merit[name] for name in merit if name in seated), default=None)) is None:
            continue
        unseated = [name for name in merit if name not in seated and merit[name] >= last]
        if away := [name for name in unseated if name not in present]:
            yield "passed_over", {"names": listed(away)}
        if unlucky := [name for name in unseated if name in present and merit[name] == last]:
            lucky = [name for name in merit if name in seated and merit[name] == last]
            yield "drawn_by_lot", {"lucky": listed(lucky), "unlucky": listed(unlucky)}


def _present(tournament: Tournament) -> dict[str, int]:
    """The wins of those who play the next round, best first."""
    playing = {player.name for player in tournament.players if player.plays(len(tournament.rounds) + 1)}
    return {name: wins for name, wins in swiss_order(tournament).items() if name in playing}


def _need_a_table(players: int) -> None:
    if players < FEWEST_PLAYERS:
        raise BadInput("no_players")


def _swiss(tournament: Tournament) -> RoundSeating:
    wins = _present(tournament)
    names = list(wins)
    _need_a_table(len(names))
    tables = group(_entrants(tournament, wins), tournament.table_size, _random(tournament))
    return RoundSeating(
        "swiss", _share_seats(tournament, [[names[index] for index in table] for table in tables])
    )


def _entrants(tournament: Tournament, wins: Mapping[str, int]) -> list[Entrant]:
    index = {name: position for position, name in enumerate(wins)}
    met: dict[int, Counter[int]] = defaultdict(Counter)
    small: Counter[str] = Counter()
    for played in tournament.rounds:
        full_size = max((len(table.players) for table in played.tables), default=0)
        for table in played.tables:
            small.update(table.players if len(table.players) < full_size else ())
            for one, other in permutations((index[name] for name in table.players if name in index), 2):
                met[one][other] += 1
    return [
        Entrant(wins[name] - RANK_WEIGHT * at / len(index), small[name], met[at])
        for name, at in index.items()
    ]


def _knockout(tournament: Tournament, ranked: Sequence[str]) -> RoundSeating:
    """Deal the players out and back again (1 2 2 1), so that the best meet last."""
    _need_a_table(len(ranked))
    count = len(table_sizes(len(ranked), tournament.table_size))
    tables: list[list[str]] = [[] for _ in range(count)]
    for position, name in enumerate(ranked):
        lap, step = divmod(position, count)
        tables[count - 1 - step if lap % 2 else step].append(name)
    return RoundSeating("final" if count == 1 else "knockout", _share_seats(tournament, tables))


def _random(tournament: Tournament) -> Random:
    return Random(f"{tournament.seed}/{len(tournament.rounds) + 1}")


def _share_seats(tournament: Tournament, tables: list[list[str]]) -> list[list[str]]:
    """Order each table so that its players get the seats that they have had least."""
    had = Counter((name, seat) for table in tournament.tables() for seat, name in enumerate(table.players))
    random = _random(tournament)
    return [_least_used_seats(random.sample(table, len(table)), had) for table in tables]


def _least_used_seats(players: Sequence[str], had: Counter[tuple[str, int]]) -> list[str]:
    @cache
    def best(unseated: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
        seat = len(players) - len(unseated)
        options = []
        for at, player in enumerate(unseated):
            cost, order = best(unseated[:at] + unseated[at + 1 :])
            options.append((cost + had[players[player], seat] ** 2, (player, *order)))
        return min(options, default=(0, ()))

    return [players[index] for index in best(tuple(range(len(players))))[1]]
