"""Real photos, and footage from another simulator than the project's own."""

import csv
import json
import math
from itertools import islice

import av
import numpy as np
import pytest

from referee.seeing.photos import read_photo
from tests.referee.lines import SHARED, needs_shared
from vision.table import advise, learn_table, read_cards, shared_pictures

pytestmark = needs_shared
CLIPS = ["easy_2p", "dark_cards_nomoose_2p", "dark_dark_3p", "rough_4p", "crowd_6p"]


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def upright(frame):
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="bgr24"), frame.rotation // 90))


@pytest.mark.parametrize("clip", CLIPS)
def test_a_clip_s_table_and_first_card(clip):
    truth = json.loads((SHARED / "footage" / f"{clip}.truth.json").read_text("utf-8"))
    played = truth["rounds"][0]
    with av.open(str(SHARED / "footage" / f"{clip}.mp4")) as video:
        frames = video.decode(video=0)
        table = learn_table(upright(next(frames)))
        image = upright(next(frame for frame in frames if frame.time > played["shown_at"] + 0.5))
    places = {name: (place["x"], place["y"]) for name, place in truth["tokens"].items()}
    names = {t: min(places, key=lambda n: math.dist(places[n], p.centre)) for t, p in table.tokens.items()}
    assert (sorted(names.values()), names[table.moose]) == (sorted(places), truth["moose"])
    readings = read_cards(table, image, table.cards[0].box(2.4 * table.cards[0].radius_px))
    assert set(played["card"]) in [{names[token] for token in reading.objects} for reading in readings]


@pytest.mark.parametrize("folder", ["hands", "phones"])
def test_real_videos_without_a_game_show_no_table(folder):
    tables = []
    for path in (SHARED / "real" / folder).iterdir():
        with av.open(str(path)) as video:
            tables += [learn_table(upright(frame)) for frame in islice(video.decode(video=0), 0, 90, 30)]
    assert set(tables) == {None}


def test_pieces_on_real_tables_are_counted():
    folder = SHARED / "real" / "tables"
    counts = {row["file"]: int(row["count"]) for row in rows(folder / "counts.tsv")}
    exact = [len(advise(read_photo(folder / file)).tokens) == count for file, count in counts.items()]
    assert np.mean(exact) >= 0.8


@pytest.mark.parametrize("deck", ["deck02", "deck05", "deck09"])
def test_real_cards_with_one_symbol_point_at_one_place(deck):
    folder = SHARED / "real" / "cards"
    symbols = {row["file"]: row["symbols"].split(",") for row in rows(folder / "symbols.tsv")}
    own, anchor = symbols.pop("card01.jpg"), read_photo(folder / deck / "card01.jpg")
    places = []
    for symbol in own[:3]:
        others = [read_photo(folder / deck / file) for file in symbols if symbol in symbols[file]][:2]
        first, second = (shared_pictures(anchor, other)[0].a for other in others)
        assert math.dist(first, second) < 25
        assert all(math.dist(first, place) > 40 for place in places)
        places.append(first)
