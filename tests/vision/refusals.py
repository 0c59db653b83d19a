from contextlib import contextmanager

import pytest

from referee.errors import BadInput
from referee.video.errors import as_bad_input


@contextmanager
def refused(words=None):
    """Expects vision to refuse its input, and the terminal to say these words of it."""
    with pytest.raises(BadInput, match=words) as raised, as_bad_input():
        yield raised
