"""Opens a video file, or says why it cannot be judged."""

import stat
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from vision.kinds import UnusableInput
from vision.sources.decoded import MAX_PIXELS, check_size

SIZE_LIMIT = {"max_pixels": str(MAX_PIXELS)}  # decoders refuse a larger picture before they allocate it
# FFmpeg also opens playlists, which name other files and hosts, and draws text files as pictures.
NOT_VIDEO_FORMATS = {"hls", "dash", "concat", "imf", "sdp", "tty", "bin", "xbin", "adf", "idf"}
NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails
GIVE_A_VIDEO = "Give a recording of the game, such as an MP4, MOV, MKV or WebM file."


def open_file(path: Path) -> InputContainer:
    head = _first_bytes(path)
    try:
        # The prefix keeps a name such as "12:30.mp4" from being read as a protocol.
        container = av.open(
            f"file:{path}",
            options=SIZE_LIMIT,
            container_options={"protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise (_no_index(path) if head[4:] == b"ftyp" else _not_a_video(path)) from error
    if container.format.name in NOT_VIDEO_FORMATS:
        container.close()
        raise _not_a_video(path)
    return container


def picture_track(container: InputContainer, name: str) -> VideoStream:
    """The largest track of moving pictures, ready to decode."""
    tracks = [track for track in container.streams.video if not track.disposition & NOT_FOOTAGE]
    if not tracks:
        raise UnusableInput(f"There is no picture track in {name}. {GIVE_A_VIDEO}")
    tracks = [track for track in tracks if track.codec_context is not None]
    if not tracks:
        raise UnusableInput(f"The pictures of {name} are in an unknown format. Export it as H.264 in MP4.")
    track = max(tracks, key=lambda track: (track.frames != 1, track.width * track.height))
    if track.width and track.height:
        check_size((track.width, track.height), name)
    track.codec_context.options = dict(SIZE_LIMIT)
    return track


def _first_bytes(path: Path) -> bytes:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a directory" if stat.S_ISDIR(mode) else "a device or a pipe"
            raise UnusableInput(f"{path} is {kind}, not a video file. {GIVE_A_VIDEO}")
        with path.open("rb") as file:
            head = file.read(8)
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise UnusableInput(f"The file {path} does not exist. Check its name and folder.") from error
    except OSError as error:
        raise UnusableInput(f"{path} cannot be read: {error.strerror}. Check its name and rights.") from error
    if not head:
        raise UnusableInput(f"{path} is empty. Copy the recording from the camera again.")
    return head


def _not_a_video(path: Path) -> UnusableInput:
    return UnusableInput(f"{path} is not a video that can be read. {GIVE_A_VIDEO}")


def _no_index(path: Path) -> UnusableInput:
    return UnusableInput(
        f"{path} is cut off or damaged: the index that an MP4 or MOV needs is missing. "
        "Copy it from the camera again, or repair it with a tool such as untrunc."
    )
