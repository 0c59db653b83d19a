import ctypes
import os
import sys

import pytest

from vision.native_log import noise_dropped
from vision.perceive.mediapipe_hands import PalmSearch


def test_mediapipe_starts_in_silence(capfd):
    PalmSearch().close()
    assert capfd.readouterr().err == ""


def test_a_callers_own_lines_are_kept_even_when_two_threads_overlap(capfd, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    one, other = noise_dropped(), noise_dropped()
    one.__enter__()
    other.__enter__()
    os.write(2, b"W0000 00:00:1.5 7 inference_feedback_manager.cc:121] Disabling support.\nmine\n")
    one.__exit__(None, None, None)
    other.__exit__(None, None, None)
    os.write(2, b"mine too\n")
    assert capfd.readouterr().err == "mine\nmine too\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc lets C's stream be replaced")
def test_on_linux_only_what_native_code_prints_is_held_back(capfd):
    libc = ctypes.CDLL(None)
    c_stderr = ctypes.c_void_p.in_dll(libc, "stderr")
    with noise_dropped():
        libc.fputs(b"INFO: Created TensorFlow Lite XNNPACK delegate for CPU.\nA real fault\n", c_stderr)
        os.write(2, b"mine\n")
        assert capfd.readouterr().err == "mine\n"
    libc.fputs(b"Later\n", c_stderr)
    assert capfd.readouterr().err == "A real fault\nLater\n"
