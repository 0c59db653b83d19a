import av
import cv2
import numpy as np
import pytest

from vision.sources.lens import LensLock

FOCUS, EXPOSURE = cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE


class Lens:
    """A DirectShow camera over a table, whose automatic controls make up for the light and the height."""

    def __init__(self, controls=(FOCUS, EXPOSURE), forgets_exposure=False):
        self.automatic = dict.fromkeys(controls, False)  # as a run that was cut off left them
        self.light, self.height, self.hands = 1.0, 1.0, False
        self._forgets_exposure, self._gain, self._focused_at, self._now_s = forgets_exposure, 0.3, 1.0, 0.0
        self._lock = LensLock(self, cv2.CAP_DSHOW)

    def set(self, control, value):
        if control in self.automatic:
            self.automatic[control] = bool(value)
        if control == EXPOSURE and not value and self._forgets_exposure:
            self._gain = 0.3
        return control in self.automatic

    def film(self, seconds):
        """Returns the last picture's brightest level."""
        for _ in range(seconds * 4):
            self._now_s += 0.25
            self._gain = 1 / self.light if self.automatic.get(EXPOSURE, True) else self._gain
            self._focused_at = self.height if self.automatic.get(FOCUS, True) else self._focused_at
            image = self._picture()
            self._lock.see(av.VideoFrame.from_ndarray(image, "gray"), self._now_s)
        return int(image.max())

    def _picture(self):
        table = np.full((360, 640), 70.0)
        for n in range(45):
            cv2.circle(table, (120 + 50 * (n % 9), 80 + 50 * (n // 9)), 15, 220, -1)
        if self.hands:
            table[:, 220:420] = 150
        table = cv2.GaussianBlur(table, None, 0.6 + 6 * abs(self.height - self._focused_at))
        return np.clip(table * self.light * self._gain, 0, 255).round().astype(np.uint8)


def test_the_lock_holds_while_hands_come_and_go():
    lens = Lens()
    assert lens.film(6) == 220
    lens.hands = True
    for _ in range(12):
        lens.film(1)
        assert lens.automatic == {FOCUS: False, EXPOSURE: False}


@pytest.mark.parametrize(("change", "value"), [("light", 0.5), ("height", 1.4)])
def test_the_camera_searches_again_after_the_light_or_its_height_has_changed(change, value):
    lens = Lens()
    lens.film(6)
    setattr(lens, change, value)
    lens.film(6)
    assert lens.automatic == {FOCUS: True, EXPOSURE: True}
    assert lens.film(6) == 220
    assert lens.automatic == {FOCUS: False, EXPOSURE: False}


def test_a_control_that_spoils_the_picture_when_locked_stays_automatic():
    lens = Lens(forgets_exposure=True)
    assert lens.film(6) == lens.film(20) == 220
    assert lens.automatic == {FOCUS: False, EXPOSURE: True}


def test_a_fixed_focus_camera_has_its_exposure_locked():
    lens = Lens(controls=(EXPOSURE,))
    assert (lens.film(6), lens.automatic) == (220, {EXPOSURE: False})
