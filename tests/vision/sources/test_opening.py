import av
import cv2
import numpy as np
import pytest

from tests.vision.refusals import refused
from tests.vision.sources.clips import encoded_click, quarters, read, write
from tests.vision.sources.mjpeg import MjpegServer
from vision.sources.video import Video


def refusal(path):
    with refused() as raised:
        Video(path)
    message = str(raised.value)
    assert path.name in message and "\n" not in message
    return message


def test_a_missing_file_and_a_directory(tmp_path):
    assert "does not exist" in refusal(tmp_path / "game.mp4")
    assert "is a directory" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "is empty"),
        ("a.mp4", b"Not a video.\n" * 50, "not a video"),
        ("a.txt", b"Not a video.\n" * 5000, "not a video"),
        ("game.jsonl", b'{"type": "game"}\n', "not a video"),
        ("a.mkv", np.random.default_rng(1).bytes(50_000), "not a video"),
        ("a.jpg", cv2.imencode(".jpg", quarters())[1].tobytes(), "still picture"),
        ("a.png", cv2.imencode(".png", quarters())[1].tobytes(), "still picture"),
        ("a.y4m", b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n", "8K"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_no_footage(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


@pytest.mark.parametrize(("size", "cause"), [((160, 120), "too small"), ((8200, 200), "too large")])
def test_sizes_past_the_limits(tmp_path, size, cause):
    assert cause in refusal(write(tmp_path / "a.mp4", 2, image=quarters(size)))


def test_an_mp4_without_its_index(tmp_path):
    path = write(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes().partition(b"moov")[0][:-100])
    assert "cut off" in refusal(path)


def test_cover_art_is_no_picture_track(tmp_path):
    with av.open(str(tmp_path / "song.mp4"), "w") as file:
        sound = file.add_stream("aac", rate=48_000, layout="stereo")
        cover = file.add_stream("png", width=320, height=240, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        picture = av.VideoFrame.from_ndarray(quarters(), "bgr24")
        file.mux([*cover.encode(picture), *cover.encode(), *encoded_click(sound, 0.1, 0.5)])
    assert "no picture track" in refusal(tmp_path / "song.mp4")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_tags_that_are_not_utf_8_do_no_harm(tmp_path, name):
    def tag(stream):
        stream.container.metadata["title"] = "<title>"
        stream.metadata.update(title="<title>", handler_name="<title>")

    path = write(tmp_path / name, 5, tune=tag)
    assert path.read_bytes().count(b"<title>") >= 2  # the file's and the track's
    path.write_bytes(path.read_bytes().replace(b"<title>", "Гра в 7".encode("cp1251")))
    _, frames, _ = read(path)
    assert len(frames) == 5


def test_a_playlist_reaches_no_server(tmp_path):
    with MjpegServer() as server:
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXTINF:1,", f"{server.url}.ts", "#EXT-X-ENDLIST"]
        (tmp_path / "a.m3u8").write_text("\n".join(lines))
        assert "not a video" in refusal(tmp_path / "a.m3u8")
        assert server.requests == 0
