"""One offline HTML file that tells a whole game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from referee.folder import PAGE, RECORD, evidence_folder
from referee.languages import Language
from referee.record.events import Game, Record
from referee.record.evidence import EvidenceReader
from referee.record.files import write_whole
from referee.record.reading import read_record
from referee.replay.finish import finish_markup
from referee.replay.layout import badges, score_chart
from referee.replay.markup import colour_classes, templates, wording
from referee.rules.game import rule
from referee.rules.stats import player_stats

ABOUT_THE_GAME = ("began_anew", "ended_unwon", "joined")  # such notices head the page too


@dataclass(frozen=True)
class Occasion:
    where: Mapping[Language, str]  # such as the tournament, round and table
    link: str  # back to there
    winners: tuple[str, ...]  # as they count there, which may be with fewer than 7 tokens
    remark: Mapping[Language, str]  # why they are not the record's; empty if they are


def write_replay(record_path: Path, page_path: Path | None = None, record: Record | None = None) -> Path:
    """By default the page goes beside the record's file, and shows the record as it stands there."""
    record = record or read_record(record_path)
    evidence = EvidenceReader(evidence_folder(record_path) if record.game.id else None, record.game.id)
    beside = page_beside(record_path)
    write_whole(page_path or beside, (text.encode() for text in render_replay(record, evidence)))
    return page_path or beside


def page_beside(record_path: Path) -> Path:
    return record_path.with_name(PAGE if record_path.name == RECORD else f"{record_path.stem}.{PAGE}")


def render_replay(
    record: Record, evidence: EvidenceReader, occasion: Occasion | None = None
) -> Iterator[str]:
    """The page in pieces. Each round's pictures are read only as it is reached."""
    outcome, table = rule(record), evidence.table()
    jpegs = table.token_jpegs if table else {}
    in_rounds = {
        id(notice)
        for ruled in outcome.played
        for notice in ruled.notices
        if notice.kind not in ABOUT_THE_GAME
    }
    return (
        templates()
        .get_template("replay.html")
        .generate(
            wording(outcome),
            outcome=outcome,
            evidence=evidence,
            occasion=occasion,
            variants=list(_variants(outcome.game)),
            notices=[notice for notice in outcome.notices if id(notice) not in in_rounds],
            has_warnings=bool(record.warnings),
            stats=player_stats(outcome),
            colours=colour_classes(outcome.players),
            token_jpegs=jpegs,
            token_numbers={token: number for number, token in enumerate(jpegs)},
            score_chart=partial(score_chart, outcome),
            badges=partial(badges, outcome),
            finish=partial(finish_markup, outcome, table=table),
        )
    )


def _variants(game: Game) -> Iterator[str]:
    variants = {
        "no_moose_rule": not game.moose_rule,
        "any_fingers": game.any_fingers,
        "strict": game.strict,
        "dark_tokens": game.token_side == "dark",
        "dark_cards": game.card_side == "dark",
    }
    return (name for name, is_played in variants.items() if is_played)
