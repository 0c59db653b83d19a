"""Watching a practice, from a camera or again from its report. Nothing here knows a prompt."""

from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from referee.folder import SET
from referee.options import Options
from referee.practice import report
from referee.practice.report import PRACTICE, PracticeManifest
from referee.practice.steps import Sighting, Step
from referee.practice.view import Target
from referee.record.events import RECORD_FORMAT, Card, Game, Place, Record
from referee.reports import archive
from referee.reports.archive import CLIP
from referee.rules.game import rule
from referee.seats import Player
from referee.seeing.converter import ObservationConverter
from referee.seeing.pipeline import watcher_setup
from referee.seeing.recording import Progress
from referee.video.errors import as_bad_input
from referee.video.joined import JoinedVideo, VideoPart
from referee.video.tape import Tape
from vision.frames import Frame, Sound
from vision.interpret.trials import Trials, TrialSeen
from vision.kinds import Box
from vision.stills import still
from vision.table import TokenSet
from vision.watcher import Watcher

__all__ = ["Frame", "PracticeWatcher", "TokenSet", "Watcher", "judge_practice", "packed"]

CARD_PICTURE = 0.85  # card widths to each side of its middle


class PracticeWatcher:
    """Looks on while a game's watcher follows the table. What that watcher reports is dropped."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.trials = watcher.trials = Trials()
        self.frame: Frame | None = None

    @property
    def token_set(self) -> TokenSet | None:
        return self.watcher.table.token_set if self.watcher.table else None

    def feed(self, item: Frame | Sound) -> None:
        self.frame = self.frame if isinstance(item, Sound) else item
        with as_bad_input():
            self.watcher.feed(item)

    def take(self, any_fingers: Collection[int]) -> tuple[Sighting, bytes]:
        """What happened since the last call, and a picture of any card that was turned."""
        from_s, seen = self.trials.from_s, self.trials.take()
        picture = b""
        if seen.card_place and self.frame and self.trials.layout:
            box = _box(seen.card_place, CARD_PICTURE * self.trials.layout.card_px, self.frame.size_px)
            picture = still(0.0, self.frame.part(box), box).jpeg
        return _ruled(seen, from_s, self.watcher.seats, any_fingers), picture

    def jpeg_of(self, token: str) -> bytes:
        return self.token_set.jpegs.get(token, b"") if self.token_set else b""

    def target(self, token: str) -> Target:
        assert self.trials.layout is not None
        x, y = self.trials.free_tokens[token]
        return Target((round(x), round(y)), round(self.trials.layout.token_px), self.jpeg_of(token))


def packed(tape: Tape, token_set: TokenSet, manifest: PracticeManifest) -> bytes:
    """The report's zip."""
    with TemporaryDirectory(prefix="moose-report-") as scratch, as_bad_input():
        folder = Path(scratch)
        manifest = msgspec.structs.replace(manifest, clip_starts_at_s=tape.save(folder / CLIP))
        token_set.save(folder / SET)
        (folder / PRACTICE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        archive.pack(folder, folder / "packed.zip", report.CONTENTS)
        return (folder / "packed.zip").read_bytes()


def judge_practice(
    path: Path, press_model: Path | None = None, progress: Progress | None = None
) -> tuple[PracticeManifest, tuple[Step, ...]]:
    """Returns the report's manifest, and its steps as they are seen now."""
    with report.unpacked(path) as (manifest, folder), as_bad_input():
        options = Options(
            token_side=manifest.token_side,
            card_side=manifest.card_side,
            set_path=folder / SET,
            press_model=press_model,
        )
        video = JoinedVideo([VideoPart(folder / CLIP, manifest.clip_starts_at_s)], manifest.size_px)
        with video, closing(Watcher(watcher_setup(options))) as watcher:
            watcher.seat(manifest.seats, are_all=not manifest.open_seats)
            return manifest, tuple(_seen_again(manifest, video, PracticeWatcher(watcher), progress))


def _seen_again(
    manifest: PracticeManifest, video: JoinedVideo, watching: PracticeWatcher, progress: Progress | None
) -> Iterator[Step]:
    items = iter(video)
    for step in manifest.steps:
        while watching.trials.now_s < step.until_s:
            if (item := next(items, None)) is None:
                watching.watcher.flush()
                break
            watching.feed(item)
            if progress:
                progress(item.at_s - manifest.clip_starts_at_s, video.duration_s, True)
        yield report.seen_again(step, watching.take(manifest.any_fingers)[0])


def _ruled(
    seen: TrialSeen, from_s: float, clocks: tuple[float, ...], any_fingers: Collection[int]
) -> Sighting:
    """By the rules of a game, for a card that shows whatever was pressed. Head starts do not count."""
    if seen.round is None or not seen.round.presses:
        return Sighting(seen.card, stays=seen.stays)
    seats = [Player(str(seat), clock) for seat, clock in enumerate(clocks)]
    names = tuple(player.name for player in seats)
    tokens = tuple(dict.fromkeys(press.token for press in seen.round.presses))
    game = Game(
        RECORD_FORMAT,
        names,
        tokens,
        moose_rule=False,
        children=tuple(map(str, any_fingers)),
        head_starts_s=dict.fromkeys(names, 0.0),
    )
    lines = ObservationConverter(game, seats).round_lines(seen.round)
    (ruled,) = rule(Record(game, (Card(from_s, tokens), *lines))).played
    presses = [
        (each.void == "bad_form", (int(each.press.player), each.press.token)) for each in ruled.presses
    ]
    return Sighting(
        seen.card,
        presses=tuple(press for is_void, press in presses if not is_void),
        voided=tuple(press for is_void, press in presses if is_void),
        winners=tuple((int(player), token) for token, player in ruled.awards.items()),
        stays=seen.stays,
        gap_s=next((call.gap_s for call in ruled.calls if call.is_contested), None),
    )


def _box(place: Place, reach_px: float, size_px: tuple[int, int]) -> Box:
    left, top = (max(0, min(round(at - reach_px), side - 1)) for at, side in zip(place, size_px, strict=True))
    side_px = round(2 * reach_px)
    return left, top, min(left + side_px, size_px[0]), min(top + side_px, size_px[1])
