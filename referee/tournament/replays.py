"""The replay of an entered game, under the roster's names and with its place in the tournament."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from referee.errors import BadInput
from referee.languages import LANGUAGES
from referee.record.events import Record
from referee.record.evidence import EvidenceReader
from referee.record.reading import parse_record
from referee.replay.page import Occasion, render_replay
from referee.rules.game import rule
from referee.tournament import parcel as parcels
from referee.tournament import published
from referee.tournament.state import Entry, Tournament, TournamentTable
from referee.tournament.store import Store
from referee.tournament.wording import WORDS


def replay_page(
    store: Store, tournament: Tournament, table: TournamentTable, entry: Entry, link: str
) -> Iterator[str]:
    """Built here from checked data: a page that a table uploaded is never served."""
    with unpacked(store, entry.id) as (record, evidence):
        record = published.as_shown(record, entry.outcome.cast)
        occasion = _occasion(tournament, table, entry, link, bool(rule(record).winners))
        yield from render_replay(record, evidence, occasion=occasion)


def record_file(store: Store, entry: Entry) -> bytes:
    with store.reading() as db:
        record = parse_record(parcels.stored_record(db, entry.id) or b"")
    return published.as_file(record, entry.outcome.cast)


@contextmanager
def unpacked(store: Store, entry: int) -> Iterator[tuple[Record, EvidenceReader]]:
    """The pictures pass through memory one file at a time, into a folder that lasts as long as the block."""
    with TemporaryDirectory(prefix="moose-evidence-") as folder:
        with store.reading() as db:
            record = parse_record(parcels.stored_record(db, entry) or b"")
            for name, content in parcels.stored_evidence(db, entry):
                Path(folder, name).write_bytes(content)
        yield record, _LenientEvidence(Path(folder), record.game.id)


class _LenientEvidence(EvidenceReader):
    """Pictures of a newer format are left out, since the tournament's computer may be the older one."""

    def _read(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super()._read(*arguments, **options)
        except BadInput:
            return None


def _occasion(
    tournament: Tournament, table: TournamentTable, entry: Entry, link: str, has_winner: bool
) -> Occasion:
    outcome, stage = entry.outcome, tournament.rounds[table.round - 1].stage
    reasons = {
        "replay_other": table.entry is None or table.entry.id != entry.id,
        "replay_held": outcome.held,
        "replay_typed": outcome.typed,
        "replay_stopped": not has_winner,
    }
    reason = next((key for key, applies in reasons.items() if applies), None)
    where = {
        language: WORDS.say(
            language,
            "replay_of",
            title=tournament.title,
            stage=WORDS.say(language, f"stage_{stage}", round=table.round),
            table=table.number,
        )
        for language in LANGUAGES
    }
    remark = (
        {language: WORDS.say(language, reason, scores=outcome) for language in LANGUAGES} if reason else {}
    )
    return Occasion(where, link, () if outcome.held else outcome.winners, remark)
