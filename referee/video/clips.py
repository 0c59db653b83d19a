"""A video of each round, for the review.

A card is reported only a moment after it has shown, so everything is copied or encoded as it comes, and
cut into rounds once the record says where they are.
"""

import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Semaphore, Thread

from referee.errors import CannotSave
from referee.record import events
from referee.record.clips import Clips
from referee.record.events import Card, Close, Record, Reopen
from referee.video.buffer import VideoBuffer
from referee.video.copying import PacketCopier
from referee.video.frame_encoder import EncoderSettings, FrameEncoder
from referee.video.packets import Packet
from referee.video.recent import RecentVideo
from referee.video.recorder import MIN_FREE_BYTES
from vision.frames import Frame, Sound
from vision.kinds import Size

# The cheapest encoding that can still be judged again. With its sound it comes to 8.3 MB a minute at most.
QUALITY = EncoderSettings(
    longest_side_px=1280, preset="ultrafast", crf=25, most_kbit_s=1050, sound_bit_s=40_000
)
LEAD_IN_S = 1.0  # at least, for the card's turn
FIRST_LEAD_IN_S = 6.0  # a game's first clip also shows the table as it was learnt
REPORTED_WITHIN_S = 6.0  # a card is in the record by then
LEAD_OUT_S = 1.0  # a live clip is first saved this long after the close, and again with the collecting
LONGEST_COLLECTING_S, LONGEST_CLIP_S = 30.0, 180.0
# Frames that wait to be encoded. A camera cannot wait while a clip is saved, so it gets about 0.4 s.
MOST_WAITING_LIVE, MOST_WAITING = 12, 4


@dataclass(frozen=True)
class _FilmedRound:
    clips: Clips
    number: int
    shown_at_s: float  # on the frames' clock
    closed_at_s: float | None
    offset_s: float  # from that clock to the record's

    def is_same(self, other: "_FilmedRound | None") -> bool:
        return other is not None and (self.clips, self.number) == (other.clips, other.number)

    @property
    def ends_by_s(self) -> float:
        collected_s = math.inf if self.closed_at_s is None else self.closed_at_s + LONGEST_COLLECTING_S
        return min(self.shown_at_s + LONGEST_CLIP_S, collected_s)


@dataclass(frozen=True)
class _ToEncode:
    frame: Frame
    is_copied: bool  # then only spectators need it


_Work = _ToEncode | Packet | Sound | _FilmedRound | Event


class ClipRecorder:
    """Works in a thread of its own. A failure ends the clips, never the game, and is told to `warn`.

    A live game gives `recent`, to be filled. Frames are then left out rather than making the referee wait.
    """

    def __init__(self, warn: Callable[[str], None], recent: RecentVideo | None = None) -> None:
        self._warn, self._recent = warn, recent
        self._record: Record | None = None
        self._copier = PacketCopier()
        self._waiting: SimpleQueue[_Work | None] = SimpleQueue()
        self._room = Semaphore(MOST_WAITING_LIVE if recent else MOST_WAITING)
        self._cutter: _Cutter | None = _Cutter(recent)
        self._thread = Thread(target=self._run, name="clips", daemon=True)
        self._thread.start()

    def add(self, item: Frame | Sound, may_encode: bool = True) -> None:
        """Give it every frame, since copied ones depend on each other."""
        if isinstance(item, Sound):
            self._waiting.put(item)
            return
        copied = self._copier.copy(item)
        for packet in copied or ():
            self._waiting.put(packet)
        is_wanted = may_encode and (copied is None or (self._recent and self._recent.wants_frame(item.at_s)))
        if is_wanted and self._room.acquire(blocking=self._recent is None):
            self._waiting.put(_ToEncode(item, is_copied=copied is not None))

    def follow(self, path: Path, record: Record, offset_s: float = 0.0) -> None:
        """Call it whenever the record may have changed. `offset_s` is from the frames' clock to its own."""
        if record is self._record or not self._thread.is_alive():
            return
        known = self._record.events if self._record and self._record.opening == record.opening else None
        self._record, rounds = record, _rounds(Clips(path, record.game.id), record.events, offset_s)
        # A record that is new to us may be an old one that is resumed, whose earlier rounds have their clips.
        for each in rounds[-1:] if known is None else rounds[max(0, _count_cards(known) - 1) :]:
            self._waiting.put(each)

    def end_game(self) -> None:
        """Returns once the last clip is saved, so that the game's folder can be moved."""
        if self._thread.is_alive():
            self._waiting.put(saved := Event())
            saved.wait()

    def close(self) -> None:
        if self._thread.is_alive():
            self.end_game()
            self._waiting.put(None)
            self._thread.join()

    def _run(self) -> None:
        for item in iter(self._waiting.get, None):
            try:
                if self._cutter:
                    self._cutter.take(item)
            except CannotSave as error:
                self._warn(f"{error} The game goes on without that clip.")
            except Exception as error:  # whatever it is, the queue must go on emptying
                self._cutter = None
                self._warn(f"The clips for the review have stopped: {error}. The game goes on without them.")
            if isinstance(item, Event):
                item.set()
            elif isinstance(item, _ToEncode):
                self._room.release()


class _Cutter:
    def __init__(self, recent: RecentVideo | None) -> None:
        self._buffer, self._recent, self._for_spectators = VideoBuffer(QUALITY), recent, FrameEncoder(QUALITY)
        self._source_px = 0, 0
        self._latest: _FilmedRound | None = None
        self._open: _FilmedRound | None = None  # the latest, until its clip is complete
        self._from_s = 0.0
        self._first_s = math.inf
        self._saved_close_s: float | None = None

    def take(self, item: _Work) -> None:
        if isinstance(item, Event):
            self._show(self._for_spectators.end() + self._buffer.end())
            self._complete(math.inf)
        elif isinstance(item, _FilmedRound):
            self._follow(item)
        elif isinstance(item, Sound):
            self._buffer.add(item)
        elif isinstance(item, Packet):
            self._show(self._buffer.add(item))
            self._advance(item.at_s, item.coding.orientation.size_px)
        elif item.is_copied:
            self._show(self._for_spectators.encode(item.frame))
        else:
            self._show(self._for_spectators.end() + self._buffer.add(item.frame))
            self._advance(item.frame.at_s, item.frame.size_px)

    def _show(self, packets: list[Packet]) -> None:
        if self._recent:
            for packet in packets:
                self._recent.add(packet)

    def _follow(self, now: _FilmedRound) -> None:
        before, self._latest = self._latest, now
        if now.is_same(before):
            self._open = self._open and now
            return
        is_first = before is None or before.clips != now.clips
        from_s = self._buffer.start_before(now.shown_at_s - (FIRST_LEAD_IN_S if is_first else LEAD_IN_S))
        try:
            rest_s = (before.closed_at_s or now.shown_at_s) + LEAD_OUT_S if before else 0.0
            self._complete(min(max(from_s, rest_s), now.shown_at_s))
        finally:
            was_filmed = now.shown_at_s >= self._first_s and (now.closed_at_s or math.inf) > from_s
            self._open, self._from_s, self._saved_close_s = now if was_filmed else None, from_s, None
            self._buffer.forget_before(from_s)

    def _advance(self, at_s: float, source_px: Size) -> None:
        if math.isinf(self._first_s):
            self._first_s, self._source_px = at_s, source_px
        if (now := self._open) is None:
            self._buffer.forget_before(at_s - FIRST_LEAD_IN_S - REPORTED_WITHIN_S)
        elif at_s > now.ends_by_s:
            self._complete(at_s)
        elif self._recent and now.closed_at_s is not None and now.closed_at_s != self._saved_close_s:
            self._save_once_led_out(now, now.closed_at_s, at_s)

    def _save_once_led_out(self, filmed: _FilmedRound, closed_at_s: float, at_s: float) -> None:
        if at_s > closed_at_s + LEAD_OUT_S:
            self._saved_close_s = closed_at_s
            self._save(filmed, closed_at_s + LEAD_OUT_S)

    def _complete(self, to_s: float) -> None:
        last, self._open = self._open, None
        if last:
            self._save(last, to_s)

    def _save(self, filmed: _FilmedRound, to_s: float) -> None:
        path = filmed.clips.video(filmed.number)
        if not filmed.clips.record_path.exists():
            return
        if (
            shutil.disk_usage(filmed.clips.record_path.parent).free
            < MIN_FREE_BYTES + self._buffer.size_bytes()
        ):
            raise CannotSave("disk_nearly_full", path=path)
        if frames_s := self._buffer.save(path, self._from_s, to_s):
            on_record = tuple(round(at_s + filmed.offset_s, 5) for at_s in frames_s)
            filmed.clips.save_index(filmed.number, self._source_px, on_record)


def _rounds(clips: Clips, lines: tuple[events.Event, ...], offset_s: float) -> list[_FilmedRound]:
    rounds: list[_FilmedRound] = []
    for line in lines:
        if isinstance(line, Card):
            rounds.append(_FilmedRound(clips, len(rounds) + 1, line.at_s - offset_s, None, offset_s))
        elif rounds and isinstance(line, Close | Reopen):
            closed_at_s = line.at_s - offset_s if isinstance(line, Close) else None
            rounds[-1] = replace(rounds[-1], closed_at_s=closed_at_s)
    return rounds


def _count_cards(lines: tuple[events.Event, ...]) -> int:
    return sum(isinstance(line, Card) for line in lines)
