"""Writing a report of one round, and judging one again."""

import platform
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from referee.errors import BadInput
from referee.folder import RECORD, SET, TRACE, check_writable, claimed
from referee.options import Options
from referee.record.events import Card, Game, Record
from referee.record.lines import encode
from referee.record.reading import read_record
from referee.reports import archive
from referee.reports.archive import CLIP, LONGEST_NOTE, MANIFEST, REPORT_FORMAT, Manifest, Report
from referee.reports.excerpt import Answers, differences, excerpt, is_right, ruling_in
from referee.result import Json
from referee.seats import Player
from referee.seeing.game_recorder import GameRecorder, Savable
from referee.seeing.recording import JudgedRecording, Progress, conclude, watch
from referee.seeing.tracing import StateTracer
from referee.video.joined import JoinedVideo, VideoPart
from referee.video.kept import KeptVideo, kept_video
from referee.video.report_clips import LONGEST_REPORT_CLIP_S, Cutter, clip_cutters
from vision.observations import CardSeen, Observation, SeatFound, TableSeen, TokenMoved
from vision.trace import TraceWriter

REPORTED_CARD_WITHIN_S = 1.5
LIBRARIES = ("moose-referee", "av", "mediapipe", "numpy", "opencv-contrib-python", "scikit-learn", "scipy")


@dataclass(frozen=True)
class WrittenReport:
    manifest: Manifest
    length_s: float
    has_sound: bool


@dataclass(frozen=True)
class RejudgedReport:
    judged: JudgedRecording
    answers: Answers
    ruling: Json  # the one that it got now

    def as_json(self) -> Json:
        first, right = self.answers.first, self.answers.right
        return {"same_as_first": self.ruling == first, "right": right and is_right(self.ruling, right)}

    def summary(self) -> Iterator[str]:
        changed = ", ".join(differences(self.ruling, self.answers.first))
        yield (
            f"The ruling differs from the reported one in: {changed}."
            if changed
            else "This is the ruling that was reported."
        )
        if right := self.answers.right:
            yield f"It is {'' if is_right(self.ruling, right) else 'not '}what people corrected it to."


def write_report(
    record_path: Path, number: int, path: Path, note: str = "", progress: Progress | None = None
) -> WrittenReport:
    """The clip is judged, which gives the trace. If it gets another ruling, a longer lead-in is tried."""
    record, set_path = read_record(record_path), record_path.with_name(SET)
    cut = excerpt(record, number)
    if len(note) > LONGEST_NOTE:
        raise BadInput("note_too_long", most=LONGEST_NOTE)
    with kept_video(record_path, record) as kept, TemporaryDirectory(prefix="moose-report-") as scratch:
        if not set_path.is_file() or len(cut.game.seats) < len(cut.game.players):
            raise BadInput("report_lacks_set", set_path=set_path)
        attempts = []
        for attempt, cut_clip in enumerate(clip_cutters(record, number, kept)):
            folder = Path(scratch, str(attempt))
            folder.mkdir()
            shutil.copyfile(set_path, folder / SET)
            (folder / RECORD).write_bytes(b"".join(map(encode, (cut.game, *cut.events))))
            attempts.append((*_attempt(folder, cut, number, kept, cut_clip, progress), folder))
            if attempts[-1][1].manifest.reproduced:
                break
        _, written, folder = min(attempts, key=lambda attempt: attempt[0])
        manifest = msgspec.structs.replace(
            written.manifest, note=note.encode(errors="replace").decode().strip()
        )
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        archive.pack(folder, path)
    return replace(written, manifest=manifest)


def judge_report(path: Path, out: Path, options: Options, progress: Progress | None = None) -> RejudgedReport:
    """Of the options, only the press model and the trace count: the report has the rest."""
    check_writable(out)
    with claimed(out), archive.unpacked(path) as report, _clip_of(report) as video:
        recorder = _RoundRecorder(
            out, report, replace(options, source=path.name.encode(errors="replace").decode())
        )
        watch(
            video,
            recorder,
            progress,
            keep_clips=options.clips,
            until_s=report.manifest.clip_starts_at_s + 2 * LONGEST_REPORT_CLIP_S,
        )
        ruling = recorder.end_round()
        return RejudgedReport(conclude(recorder), Answers.of(report.record), ruling)


def _attempt(
    folder: Path, cut: Record, number: int, kept: KeptVideo, cut_clip: Cutter, progress: Progress | None
) -> tuple[tuple[int, int], WrittenReport]:
    """Writes the clip and its trace, and judges the clip.

    Also returns how many parts of the ruling differ from the game's: those that affect the score, and all.
    """
    answers, (from_s, to_s) = Answers.of(cut), cut_clip(folder / CLIP)
    manifest = Manifest(
        format=REPORT_FORMAT,
        round=number,
        clip_starts_at_s=from_s,
        size_px=kept.video.size_px,
        first_ruling=answers.first,
        right_answer=answers.right,
        from_original=kept.is_original,
        versions=versions(),
    )
    report = Report(manifest, cut, folder)
    with _clip_of(report) as video, closing(TraceWriter(folder / TRACE)) as states:
        recorder = _RoundRecorder(folder / "judged", report, Options())
        watch(video, recorder, progress, StateTracer(states), keep_clips=False)
    wrong = differences(recorder.end_round(), answers.first)
    manifest = msgspec.structs.replace(manifest, reproduced=not wrong)
    in_the_score = set(wrong) - {"flags", "card", "doubted"}
    return (len(in_the_score), len(wrong)), WrittenReport(manifest, to_s - from_s, kept.video.has_sound)


def _clip_of(report: Report) -> JoinedVideo:
    return JoinedVideo(
        [VideoPart(report.folder / CLIP, report.manifest.clip_starts_at_s)], report.manifest.size_px
    )


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


class _RoundRecorder(GameRecorder):
    """Writes only the reported round, into a record that begins as the report's does."""

    def __init__(self, out: Path, report: Report, options: Options) -> None:
        game = self._game = report.record.game
        self._card, *self._next = (event for event in report.record.events if isinstance(event, Card))
        self._has_table = self._has_begun = False
        own = Options(
            players=tuple(Player(player, game.seats[player]) for player in game.players),
            token_side=game.token_side,
            card_side=game.card_side,
            moose_rule=game.moose_rule,
            set_path=report.folder / SET,
            moose=game.moose,
        )
        super().__init__(
            out, replace(own, press_model=options.press_model, source=options.source, trace=options.trace)
        )

    def note(self, observations: Iterable[Observation], token_set: Savable | None = None) -> None:
        super().note([seen for seen in observations if self._counts(seen)], token_set)

    def end_round(self) -> Json:
        """Ends the reported round, and returns its ruling."""
        if self.writer is None:
            return {"rounds": 0}
        if self._has_begun:
            self.writer.append(*self._next[:1])
        return ruling_in(self.writer.record)

    def _counts(self, seen: Observation) -> bool:
        if isinstance(seen, TableSeen):
            is_first, self._has_table = not self._has_table, True
            return is_first
        if isinstance(seen, CardSeen) and seen.at_s > self._card.at_s - REPORTED_CARD_WITHIN_S:
            self._has_begun = True
        if isinstance(seen, TokenMoved) and seen.at_s < self._card.at_s:
            return False
        return self._has_begun or isinstance(seen, SeatFound)

    def _game_line(self, table: TableSeen, leader: str | None) -> Game:
        return msgspec.structs.replace(self._game, id=secrets.token_hex(8), source=self.options.source)
