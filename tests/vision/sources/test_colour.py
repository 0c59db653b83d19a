import numpy as np
import pytest

from vision.sources.colour import HLG, PQ, Colours


def shown(transfer, *yuv):
    planes = tuple(np.full((2, 2), value, np.uint8) for value in yuv)
    return Colours(9, True, transfer).bgr(planes)[0, 0].astype(int)


# The signal levels of an 18% grey card and of a white sheet in ITU-R BT.2408.
@pytest.mark.parametrize(("transfer", "grey", "white"), [(HLG, 0.38, 0.75), (PQ, 0.38, 0.58)])
def test_hdr_greys_look_as_in_ordinary_video(transfer, grey, white):
    black, card, sheet, glare = (shown(transfer, round(255 * y), 128, 128) for y in (0, grey, white, 1))
    assert black.max() == 0
    assert card == pytest.approx([110] * 3, abs=5)
    assert sheet == pytest.approx([235] * 3, abs=5)
    assert glare.min() > sheet.max() + 10


def test_hdr_colours_regain_their_saturation():
    blue, green, red = shown(HLG, 98, 98, 178)  # about BT.709's pure red, written in BT.2020
    assert red > 180
    assert max(blue, green) < 75
