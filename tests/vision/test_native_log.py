import os

from vision.native_log import noise_dropped
from vision.perceive.mediapipe_hands import PalmSearch


def test_mediapipe_starts_in_silence(capfd):
    PalmSearch().close()
    assert capfd.readouterr().err == ""


def test_a_callers_own_lines_are_kept_even_when_two_threads_overlap(capfd):
    one, other = noise_dropped(), noise_dropped()
    one.__enter__()
    other.__enter__()
    os.write(2, b"W0000 00:00:1.5 7 inference_feedback_manager.cc:121] Disabling support.\nmine\n")
    one.__exit__(None, None, None)
    other.__exit__(None, None, None)
    os.write(2, b"mine too\n")
    assert capfd.readouterr().err == "mine\nmine too\n"
