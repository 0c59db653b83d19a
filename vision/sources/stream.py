"""A camera on the network, such as a phone with an IP camera app."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack

import av
from av.container import InputContainer

from vision.kinds import UnusableInput
from vision.sources.opening import ANY_METADATA, SIZE_LIMIT
from vision.sources.track import PictureTrack

SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "srt", "tcp", "udp")
TIMEOUTS_S = (8.0, 3.0)  # to open, and for each picture
STREAM_OPTIONS = {
    "protocol_whitelist": ",".join((*SCHEMES, "tls", "rtp", "httpproxy")),  # never local files
    "analyzeduration": "200000",  # microseconds; FFmpeg's five seconds would be missing from the game
    "fpsprobesize": "0",
}
# UDP loses packets on Wi-Fi, which smears the picture. Only for RTSP, since PyAV 19 warns of unused options.
RTSP_OPTIONS = STREAM_OPTIONS | {"rtsp_flags": "prefer_tcp"}
# Bare pictures, for which FFmpeg makes up stamps at 25 a second.
UNSTAMPED_FORMATS = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}


def safe_name(url: str) -> str:
    """Scheme, host and port alone: cameras take passwords before the host, in the path and in the query."""
    scheme, _, rest = url.partition("://")
    place = re.sub(r"[/?][^@]*=.*", "", rest).rpartition("@")[2]
    host = re.match(r"(\[[\w:.%]+\]|[\w.-]*)(:\d+(?=$|[/?#]))?", place)
    return f"{scheme}://{host[0] if host else ''}"


def open_stream(url: str) -> "Stream":
    """Camera apps show the address of their web page, and have the video under it."""
    began = time.perf_counter()
    try:
        return Stream(url)
    except UnusableInput:
        nobody_answers = time.perf_counter() - began >= TIMEOUTS_S[0]
        if nobody_answers or not re.fullmatch(r"https?://[^/?#]+/?", url, re.IGNORECASE):
            raise
    return Stream(f"{url.rstrip('/')}/video")


class Stream:
    def __init__(self, url: str) -> None:
        name = safe_name(url)
        with ExitStack() as opened:
            self._container = opened.enter_context(_open(url, name))
            if self._container.duration:
                raise UnusableInput("stream_is_recording", source=name)
            self._track = PictureTrack(self._container, name)
            opened.pop_all()
        self.orientation = self._track.orientation

    def pictures(self) -> Iterator[tuple[float | None, av.VideoFrame]]:
        stamped = self._container.format.name not in UNSTAMPED_FORMATS
        return ((frame.at_s if stamped else None, frame.picture) for frame in self._track)

    def close(self) -> None:
        self._container.close()


def _open(url: str, name: str) -> InputContainer:
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in SCHEMES:
        raise UnusableInput("stream_bad_address", source=name)
    try:
        container: InputContainer = av.open(
            f"{scheme.lower()}://{rest}",
            options=SIZE_LIMIT,
            container_options=RTSP_OPTIONS if scheme.lower().startswith("rtsp") else STREAM_OPTIONS,
            timeout=TIMEOUTS_S,
            **ANY_METADATA,
        )
    except av.FFmpegError as error:
        # Not chained, since FFmpeg's error holds the whole URL.
        raise _not_opened(name, error) from None
    return container


def _not_opened(name: str, error: av.FFmpegError) -> UnusableInput:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return UnusableInput("stream_password", source=name)
    if isinstance(error, av.ProtocolNotFoundError):  # PyAV's wheels are built without SRT
        return UnusableInput("stream_protocol", source=name)
    if isinstance(error, av.InvalidDataError | av.HTTPNotFoundError):
        return UnusableInput("stream_without_video", source=name)
    return UnusableInput("stream_silent", source=name)
