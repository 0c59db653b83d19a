from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from vision.networks import Network, from_picture, from_planes


def test_a_picture_gives_the_same_answer_as_its_planes_from_any_thread_and_after_other_sizes():
    network, rng = Network("vision.segmenter", "segmenter"), np.random.default_rng(0)
    # Every second column, so that none of them lies in one piece of memory.
    pictures = [rng.integers(0, 256, (32 * n, 128, 3), np.uint8)[:, ::2] for n in (1, 4, 2, 3)]
    expected = [network(from_planes(each.transpose(2, 0, 1) / 127.5 - 1)) for each in pictures]
    with ThreadPoolExecutor(3) as threads:
        answers = threads.map(lambda each: network(from_picture(each, 1 / 127.5, -1)), pictures * 3)
    for answer, known in zip(answers, expected * 3, strict=True):
        assert answer == pytest.approx(known, abs=1e-3)
