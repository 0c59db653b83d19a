"""A recording with holes in it still ends on the right score, with a warning and no false flag."""

import subprocess
from pathlib import Path

import pytest

from referee import judge_video

CLIP = Path(__file__).parents[4] / "shared" / "footage" / "easy_2p.mp4"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CLIP.exists(), reason="needs ../shared, which is kept outside the project"),
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], ["-vf", "select='not(between(t,15.0,16.5))'", "-fps_mode", "passthrough"]),
        ([], ["-vf", "select='not(between(t,8.6,13))',fps=30"]),
        (["-ss", "7"], []),
    ],
    ids=["frames_lost", "frozen", "started_late"],
)
def test_what_was_not_filmed_is_asked_and_blamed_on_nobody(before, after, tmp_path):
    video = tmp_path / "game.mp4"
    encoding = ["-c:v", "libx264", "-preset", "ultrafast", "-crf", "18"]
    subprocess.run(["ffmpeg", "-v", "error", *before, "-i", CLIP, *after, *encoding, video], check=True)
    result = judge_video(video, tmp_path / "out", players="Ann@6,Bob@12")
    assert result["scores"] == {"Ann": 3, "Bob": 2}
    assert any(ruled["doubts"] for ruled in result["rounds"])
    assert [flag for ruled in result["rounds"] for flag in ruled["flags"]] == []
