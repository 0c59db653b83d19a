"""Cuts the clip for a report. Longer clips are offered in case the shortest gets another ruling."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av

from referee.errors import BadInput, cannot_save
from referee.record.events import Card, Record
from referee.record.writing import last_time_s
from referee.video.buffer import VideoBuffer
from referee.video.frame_encoder import EncoderSettings
from referee.video.joined import JoinedVideo
from referee.video.kept import AFTER_LAST_LINE_S, KeptVideo
from vision.sources.opening import open_file, picture_track
from vision.sources.sound import sound_stream

TABLE_S = 5.0  # before the card, for the table to be learnt
NEXT_TURN_S = 0.5  # the next card is in somebody's hand by then
LONGEST_REPORT_CLIP_S = 180.0
CLIP_BYTES = 20_000_000  # GitHub takes attachments of up to 25 MB

Cutter = Callable[[Path], tuple[float, float]]  # writes a clip, and returns its start and end in the game


def clip_cutters(record: Record, number: int, kept: KeptVideo) -> list[Cutter]:
    """A table that is learnt in mid-game may lack a covered token, so longer lead-ins follow."""
    cards_s = [event.at_s for event in record.events if isinstance(event, Card)]
    shown_s = cards_s[number - 1]
    if (filmed := kept.span_at(shown_s)) is None:
        raise BadInput("round_not_kept", number=number)
    to_s = cards_s[number] - NEXT_TURN_S if cards_s[number:] else last_time_s(record) + AFTER_LAST_LINE_S
    to_s = min(to_s, filmed[1], shown_s + LONGEST_REPORT_CLIP_S - 2 * TABLE_S)
    wished_s = shown_s - TABLE_S, cards_s[max(0, number - 2)] - TABLE_S, -math.inf
    starts_s = dict.fromkeys(max(filmed[0], at_s) for at_s in wished_s)
    short, *longer = (
        partial(_encoded, kept.video, at_s, to_s) for at_s in starts_s if to_s - at_s <= LONGEST_REPORT_CLIP_S
    )
    if kept.is_original and _can_be_copied(kept.video, to_s):
        return [short, partial(_copied, kept.video.parts[0].path, to_s)]
    return [short, *longer]


def _encoded(video: JoinedVideo, from_s: float, to_s: float, path: Path) -> tuple[float, float]:
    most_kbit_s = round(8 * CLIP_BYTES / 1000 / (max(1.0, to_s - from_s) + 1)) - 100
    buffer = VideoBuffer(EncoderSettings(1920, "superfast", 17, most_kbit_s, 96_000))
    for item in video.between(from_s, to_s):
        buffer.add(item)
    buffer.end()
    if len(frames_s := buffer.save(path)) < 2:
        raise BadInput("video_ends_early")
    return frames_s[0], frames_s[-1]


def _can_be_copied(video: JoinedVideo, to_s: float) -> bool:
    path = video.parts[0].path
    if len(video.parts) > 1 or not video.duration_s or to_s > LONGEST_REPORT_CLIP_S:
        return False
    with open_file(path) as file:
        picture, sound = picture_track(file, str(path)), sound_stream(file)
        codecs = {track.codec_context.name for track in (picture, sound) if track}
        fits_mp4 = "mp4" in file.format.name and codecs <= {"h264", "hevc", "aac"}
    return fits_mp4 and path.stat().st_size * min(1, to_s / video.duration_s) <= CLIP_BYTES


def _copied(source: Path, to_s: float, path: Path) -> tuple[float, float]:
    """Copies the packets without re-encoding, and without the file's tags, which may hold a location."""
    try:
        with open_file(source) as file, av.open(str(path.absolute()), "w") as copy:
            tracks = [track for track in (picture_track(file, str(source)), sound_stream(file)) if track]
            copies = {track.index: copy.add_stream_from_template(track) for track in tracks}
            start_s = (file.start_time or 0) / av.time_base
            for packet in file.demux(tracks):
                if packet.dts is not None and packet.dts * (packet.time_base or 0) <= start_s + to_s:
                    packet.stream = copies[packet.stream.index]
                    copy.mux(packet)
    except OSError as error:
        raise cannot_save(path, error) from None
    except av.FFmpegError:
        with JoinedVideo.of_files([source]) as video:
            return _encoded(video, 0.0, to_s, path)
    return 0.0, to_s
