"""The files of one recording, given in any order."""

from datetime import UTC, datetime, timedelta
from itertools import permutations

import av
import cv2
import numpy as np
import pytest

from referee.video.joined import JoinedVideo
from vision.sources.order import FileOrder, filming_order

RATE_HZ = 30
PLACES = [(40 + 34 * (n % 8), 50 + 34 * (n // 8)) for n in range(40)]
MOVE_EVERY = 20  # frames
CLEARED = 400  # the frame from which the table is bare again, as it is before frame 0


def table_at(number):
    """A hand sweeps to and fro, and now and then a token goes to the edge."""
    image = np.full((240, 320, 3), 70, np.uint8)
    if 0 <= number < CLEARED:
        for token, place in enumerate(PLACES):
            is_won = token < number // MOVE_EVERY
            cv2.circle(image, (10 + 15 * token, 228) if is_won else place, 9, (230, 230, 230), -1)
        if number % 60 > 30:
            cv2.circle(image, (number % 60 * 5, 120), 22, (150, 170, 200), -1)
    return image


def filmed(path, frames, made_at_s=None):
    with av.open(path, "w") as file:
        if made_at_s is not None:
            made = datetime(2026, 5, 1, tzinfo=UTC) + timedelta(seconds=made_at_s)
            file.metadata["creation_time"] = made.isoformat()
        stream = file.add_stream("libx264", RATE_HZ, options={"preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = 320, 240
        for number in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(table_at(number), "bgr24")))
        file.mux(stream.encode())
    return path


def files_of(folder, names, spans, times_s=(None, None, None)):
    parts = zip(names, spans, times_s, strict=False)
    return [filmed(folder / name, range(*span), time_s) for name, span, time_s in parts]


@pytest.mark.parametrize(
    "names", [("GX010042.MP4", "GX020042.MP4", "GX030042.MP4"), ("3.mkv", "1.mkv", "2.mkv")]
)
def test_parts_that_join_are_put_in_order_whatever_their_names_say(tmp_path, names):
    files = files_of(tmp_path, names, [(0, 45), (45, 70), (70, 130)])  # cut in a sweep, and in a still moment
    for given in permutations(files):
        assert filming_order(given) == FileOrder(files)


def test_chapters_are_kept_together_across_a_restart(tmp_path):
    names = "GX010042.MP4", "GX020042.MP4", "GX010043.MP4"
    files = files_of(tmp_path, names, [(0, 45), (45, 70), (130, 190)])
    assert filming_order(sorted(files)) == FileOrder(files)


def test_parts_with_a_pause_between_them_are_ordered_by_their_times(tmp_path):
    files = files_of(tmp_path, ("b.mp4", "a.mp4"), [(0, 130), (145, 260)], (0, 60))
    assert filming_order(files[::-1]) == filming_order(files) == FileOrder(files)


@pytest.mark.parametrize("times_s", [(None, None), (0, 60), (60, 0), (1, 0)])
@pytest.mark.parametrize(
    "spans",
    [[(0, 45), (45, 130)], [(0, 70), (130, 190)], [(-10, 70), (380, 410)]],
    ids=["unbroken", "paused", "from a bare table to a bare table"],
)
def test_the_right_order_stands_against_wrong_names_and_times(tmp_path, spans, times_s):
    files = files_of(tmp_path, ("part 2.mp4", "part 1.mp4"), spans, times_s)
    assert filming_order(files).paths == files


def test_a_file_that_is_cut_off_keeps_its_place(tmp_path):
    files = files_of(tmp_path, ("b.mkv", "a.mkv"), [(0, 130), (130, 190)])
    files[0].write_bytes(files[0].read_bytes()[: files[0].stat().st_size // 2])
    assert filming_order(files) == FileOrder(files)


def test_a_recording_is_played_in_the_order_found_and_tells_of_one_that_is_only_suspected(tmp_path):
    first, second, late = files_of(tmp_path, ("1.mp4", "2.mp4", "3.mp4"), [(0, 45), (45, 70), (130, 190)])
    joined = JoinedVideo.of_files([second, first])
    assert (joined.name, joined.order_doubt) == ("1.mp4 + 2.mp4", "")
    joined = JoinedVideo.of_files([late, first])
    assert joined.name == "3.mp4 + 1.mp4"
    assert joined.order_doubt == "The files are judged as given, but their order may be: 1.mp4, 3.mp4."
