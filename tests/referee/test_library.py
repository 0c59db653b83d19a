"""What a program that calls the referee can rely on."""

import os
import sys
import threading

import pytest

from referee import judge_video
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.script import Look


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is held back while MediaPipe starts")
def test_judge_video_leaves_its_callers_standard_error_alone(tmp_path, capfd):
    """A line in MediaPipe's own format must arrive too, and nothing of MediaPipe's."""
    Film(compose(1, GameSpec(2, 1, look=Look((640, 360))))).write(tmp_path / "game.mp4")
    line, files, done = b"W0000 00:00:1.5 7 the caller's own log\n", [], threading.Event()

    def log():
        while not done.wait(0.01):
            files.append(os.fstat(2).st_ino)
            os.write(2, line)

    caller = threading.Thread(target=log)
    caller.start()
    try:
        judge_video(tmp_path / "game.mp4", tmp_path / "out")
    finally:
        done.set()
        caller.join()
    assert set(files) == {os.fstat(2).st_ino}
    assert capfd.readouterr().err == line.decode() * len(files)
