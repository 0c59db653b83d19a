import math
from contextlib import closing

import pytest

from benchmarks.games import hidden_set
from samples.film import Film
from vision.frames import ArrayFrame
from vision.watcher import Setup, Watcher


@pytest.mark.parametrize(("seed", "from_s"), [(32027, 0.0), (32024, 3.6)])
def test_die_cut_tokens_are_learnt_on_a_cloth_whose_white_checks_run_into_their_rims(seed, from_s):
    (script,) = hidden_set(seed, 1).values()
    assert (script.look.surface, script.look.shape) == ("checked", "die_cut")
    film = Film(script)
    with closing(Watcher(Setup())) as watcher:
        for at_s in (from_s + step / 10 for step in range(18)):
            watcher.feed(ArrayFrame(at_s, film.picture(at_s)))
        (table,) = watcher.flush()
    truth, found = film.truth(), table.tokens.values()
    places = [(token["x"], token["y"]) for token in truth["tokens"].values()]
    right = sum(any(math.dist(place, each) < truth["token_px"] / 2 for each in found) for place in places)
    assert right >= 40
    assert len(found) - right <= 3
