import subprocess
import sys
from contextlib import closing

import numpy as np

from samples.composing import GameSpec, compose
from samples.film import Film
from vision.perceive.mediapipe_hands import MOST_PALMS, HandFinder, PalmSearch, _bundle, _Landmarker


def test_the_two_halves_find_what_the_whole_model_does():
    film, gaps_px = Film(compose(1, GameSpec(4, 1))), []
    with (
        closing(_Landmarker(_bundle(), MOST_PALMS)) as whole,
        closing(PalmSearch()) as search,
        closing(HandFinder()) as finder,
    ):
        for turn in range(12):
            square = np.ascontiguousarray(np.rot90(film.picture(3 + turn / 4)[:, 280:1000], turn))
            found = [finder.find_at(square, *ends) for ends in search.find(square)]
            for hand in whole._detect(square):
                gaps = (np.abs(hand - other)[:, :2].max() for other in found if other is not None)
                gaps_px.append(min(gaps, default=np.inf))
    assert len(gaps_px) >= 3
    assert np.median(gaps_px) < 2


def test_loading_mediapipe_looks_for_no_microphone():
    """In a new process, since this one may have loaded both already."""
    script = (
        "import sys; from vision.perceive.mediapipe_hands import _bundle; _bundle();"
        "print([name in sys.modules for name in ('mediapipe', 'sounddevice', '_sounddevice')])"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert loaded.stdout.strip() == "[True, False, False]"
