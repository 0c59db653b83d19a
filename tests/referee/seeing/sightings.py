"""Observations as vision reports them, built by hand."""

import io

from PIL import Image

from referee.options import Options
from referee.seats import Player
from vision.observations import CardSeen, FinishSeen, PressSeen, RoundSeen, Still, TableSeen, TokenMoved

ANN, BOB = 0, 1
OPTIONS = Options(players=(Player("Ann", 6), Player("Bob", 12)))
PLACES = {"moose": (320, 180), "key": (200, 120), "pear": (440, 120), "duck": (200, 240), "bell": (440, 240)}


def still(at_s, box=(0, 0, 640, 360)):
    jpeg = io.BytesIO()
    Image.new("RGB", (box[2] - box[0], box[3] - box[1]), (40, round(at_s * 900) % 255, 60)).save(jpeg, "JPEG")
    return Still(at_s, box, jpeg.getvalue())


def table(at_s=0.0, moose_is_clear=True):
    jpegs = {token: still(at_s, (0, 0, 40, 40)).jpeg for token in PLACES}
    return TableSeen(at_s, (640, 360), 40, PLACES, jpegs, "moose", moose_is_clear, still(at_s))


def card(at_s, objects, by=ANN, early_hands=()):
    return CardSeen(at_s, tuple(objects.split()), by, False, early_hands, still(at_s, (0, 0, 90, 90)))


def pressed(at_s, seat, token, hand="right", **more):
    return PressSeen(at_s, 0.008, seat, hand, token, True, PLACES[token], **more)


def closed(at_s, *presses):
    tokens = [press.token for press in presses]
    first_s = min((press.at_s for press in presses), default=at_s)
    frames = tuple(still(first_s + n / 30, (140, 60, 260, 180)) for n in range(-2, 3))
    finishes = [
        FinishSeen(t, frames, first_s - 0.1, 0.05, (0, 0.1, 1, 0.3)) for t in PLACES if tokens.count(t) > 1
    ]
    return RoundSeen(at_s, presses, tuple(finishes), still(at_s))


def moved(at_s, token, seat):
    return TokenMoved(at_s, token, seat, {ANN: (320, 340), BOB: (320, 20), None: (300, 100)}[seat])


def two_rounds():
    """Bob wins the key by 30 ms. Then Ann wins the pear, and Bob pays for being late on the Moose."""
    return [
        table(),
        card(1, "key duck", early_hands=((BOB, "left"),)),
        closed(3, pressed(2, BOB, "key"), pressed(2.03, ANN, "key", lifted_at_s=2.5)),
        moved(4, "key", BOB),
        card(5, "moose pear", by=BOB),
        closed(7, pressed(6, ANN, "moose"), pressed(6.2, BOB, "moose"), pressed(6.3, ANN, "pear", "left")),
        moved(8, "pear", ANN),
        moved(8.5, "key", None),
    ]
