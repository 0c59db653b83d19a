from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

from referee.drawing.layer import font
from referee.drawing.overlay import HOLD_S, SLOWED_BY, write_overlay
from referee.seats import Player
from referee.seeing.game_recorder import GameRecorder
from referee.video.encoding import Encoder
from tests.referee.seeing.sightings import ANN, OPTIONS, closed, pressed, two_rounds
from vision.frames import Sound
from vision.observations import DoubtSeen
from vision.sources.sound import RATE_HZ
from vision.sources.video import Video

GREY, LENGTH_S, BEEP_AT_S = 90, 4.5, 4.0


@pytest.fixture(scope="module")
def overlaid(tmp_path_factory):
    """A grey recording with a beep after the first round, which closes twice and is replayed at 3 s."""
    out = tmp_path_factory.mktemp("overlay")
    with av.open(out / "grey.mp4", "w") as container:
        encoder = Encoder(container, (640, 360), with_sound=True)
        encoder.show(Image.new("RGB", (640, 360), (GREY,) * 3), LENGTH_S)
        encoder.play(Sound(BEEP_AT_S, RATE_HZ, np.sin(np.arange(RATE_HZ // 4) / 3)), BEEP_AT_S)
        encoder.flush()
    recorder = GameRecorder(out, replace(OPTIONS, players=(Player("Ґалина", 6), Player("Bob", 12))))
    late = replace(closed(3.1, pressed(3.05, ANN, "duck", "left")), again=True)
    recorder.note([*two_rounds()[:3], late, DoubtSeen(3, "hidden", "duck"), *two_rounds()[3:]])
    write_overlay(out / "grey.mp4", [recorder.writer.record], out / "Огляд.mp4")
    with Video(out / "Огляд.mp4") as video:
        items = list(video)
    return [i for i in items if not isinstance(i, Sound)], [i for i in items if isinstance(i, Sound)]


def test_a_close_call_is_replayed_slowly_and_the_sound_keeps_in_step(overlaid):
    frames, sounds = overlaid
    inserted_s = frames[-1].at_s - LENGTH_S
    assert inserted_s == pytest.approx(0.3 * SLOWED_BY + HOLD_S, abs=0.4)
    beep_at_s = next(sound.at_s for sound in sounds if abs(sound.samples).max() > 0.3)
    assert beep_at_s == pytest.approx(BEEP_AT_S + inserted_s, abs=0.08)


def test_a_press_is_marked_only_once_it_has_landed(overlaid):
    def coloured_near_the_key(at_s):
        patch = overlaid[0][round(at_s * 30)].bgr()[70:170, 150:250].astype(int)
        return int((np.ptp(patch, axis=2) > 60).sum())

    assert coloured_near_the_key(1.9) == 0
    assert coloured_near_the_key(2.2) > 100


def test_the_font_has_ukrainian_letters():
    shapes = {bytes(font(20).getmask(letter)) for letter in "ҐЄЇЖ\U0010fffd"}
    assert len(shapes) == 5
