"""Opens a video file, or says why it cannot be judged."""

import math
import stat
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from vision.kinds import Size, UnusableInput
from vision.sources.decoded import MAX_PIXELS, check_size

SIZE_LIMIT = {"max_pixels": str(MAX_PIXELS)}  # decoders refuse a larger picture before they allocate it
# Cameras write titles and other tags that are not UTF-8. PyAV 18 refuses such a file unless it is given
# this option. PyAV 19 opens it by itself, and no longer takes the option.
ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
# FFmpeg also opens playlists, which name other files and hosts, and draws text files as pictures.
NOT_VIDEO_FORMATS = {"hls", "dash", "concat", "imf", "sdp", "tty", "bin", "xbin", "adf", "idf"}
NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails


def open_file(path: Path) -> InputContainer:
    head = _first_bytes(path)
    try:
        # The prefix keeps a name such as "12:30.mp4" from being read as a protocol.
        container: InputContainer = av.open(
            f"file:{path}",
            options=SIZE_LIMIT,
            container_options={"protocol_whitelist": "file"},
            **ANY_METADATA,
        )
    except av.FFmpegError as error:
        raise (_no_index(path) if head[4:] == b"ftyp" else _not_a_video(path)) from error
    if container.format.name in NOT_VIDEO_FORMATS:
        container.close()
        raise _not_a_video(path)
    return container


def picture_track(container: InputContainer, name: Path | str) -> VideoStream:
    """The largest track of moving pictures, ready to decode."""
    tracks = [track for track in container.streams.video if not track.disposition & NOT_FOOTAGE]
    if not tracks:
        raise UnusableInput("video_without_picture", source=name)
    tracks = [track for track in tracks if track.codec_context is not None]
    if not tracks:
        raise UnusableInput("video_unknown_format", source=name)
    track = max(tracks, key=lambda track: (track.frames != 1, math.prod(_size_px(track))))
    if all(size_px := _size_px(track)):
        check_size(size_px, name)
    track.codec_context.options = dict(SIZE_LIMIT)
    return track


def _size_px(track: VideoStream) -> Size:
    return track.codec_context.width, track.codec_context.height


def _first_bytes(path: Path) -> bytes:
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise UnusableInput("video_is_folder", source=path)
        if not stat.S_ISREG(mode):
            raise UnusableInput("video_is_pipe", source=path)
        with path.open("rb") as file:
            head = file.read(8)
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise UnusableInput("video_missing", source=path) from error
    except OSError as error:
        raise UnusableInput("video_unreadable", source=path, cause=error.strerror) from error
    if not head:
        raise UnusableInput("video_empty", source=path)
    return head


def _not_a_video(path: Path) -> UnusableInput:
    return UnusableInput("not_a_video", source=path)


def _no_index(path: Path) -> UnusableInput:
    return UnusableInput("video_cut_off", source=path)
