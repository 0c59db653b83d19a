import json
from pathlib import Path

import numpy as np
import pytest

from tests.vision.refusals import refused
from tests.vision.table.scenes import plain, still
from vision.table import TokenSet, learn_table

# Written by the first release. Never write it again: later versions must open it as it is.
FORMAT_1 = Path(__file__).parent / "format-1" / "tokens.mooseset"


def test_a_set_of_the_first_format_still_names_its_tokens():
    known, scene = TokenSet.load(FORMAT_1), still(seed=5, surface="wood")
    names = scene.names(learn_table(scene.picture(), known=known))
    assert (len(known.ids), known.side, known.moose) == (8, "colour", "лось")
    assert [names[token] for token in known.ids] == ["moose" if t == "лось" else t for t in known.ids]


def test_a_set_comes_back_as_it_was_saved(tmp_path):
    saved = plain()[2].token_set
    saved.save(tmp_path / "Набір.mooseset")
    loaded = TokenSet.load(tmp_path / "Набір.mooseset")
    assert (loaded.ids, loaded.moose, loaded.jpegs) == (saved.ids, saved.moose, saved.jpegs)
    for one, other in zip(loaded.pictures.values(), saved.pictures.values(), strict=True):
        assert np.abs(one.patch - other.patch.clip(-1, 1)).max() < 0.01
        assert len(one.retakes) == len(other.retakes)
    assert [path.name for path in tmp_path.iterdir()] == ["Набір.mooseset"]


def changed(token=(), **changes):
    fields = json.loads(FORMAT_1.read_bytes())
    fields["tokens"][0].update(token)
    return json.dumps(fields | changes)


BROKEN = {
    "empty": ("", "not a token set"),
    "cut short": (lambda: changed()[:5000], "cut short"),
    "deeply nested": ("[" * 100_000, "not a token set"),
    "newer": (lambda: changed(format=2), "newer format"),
    "no tokens": (lambda: changed(tokens=[]), "damaged"),
    "tokens of another type": (lambda: changed(tokens=["a"]), "damaged"),
    "a stranger for a Moose": (lambda: changed(moose="elk"), "none of its tokens"),
    "a name used twice": (lambda: changed({"name": "лось"}), "used twice"),
    "a name that a terminal would obey": (lambda: changed({"name": "\x1b[2J"}), "damaged"),
    "no template": (lambda: changed({"templates": []}), "no template"),
    "a broken template": (lambda: changed({"templates": ["AAAA"]}), "damaged"),
}


@pytest.mark.parametrize(("text", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "bad.mooseset").write_text(text() if callable(text) else text, "utf-8")
    with refused(cause):
        TokenSet.load(path)
