"""What the segmenter's output holds. Its training in models/segmenter writes the same layout."""

from enum import IntEnum


class Label(IntEnum):
    TABLE = 0  # and the floor, mugs, shadows: whatever is none of the others
    HAND = 1
    ARM = 2
    BODY = 3  # a head, shoulders or a back
    TOKEN = 4
    CARD = 5


STRIDE_PX = 4  # one output cell stands for a square of input pixels this wide
OFFSET_UNIT_PX = 16.0  # offsets and lengths come in this unit

LABELS = slice(0, 6)  # logits
TO_TIP = slice(6, 8)  # on a hand: from the cell to the hand's foremost point, even if that is hidden
HAND_AXIS = slice(8, 10)  # on a hand: from its wrist to where its outstretched fingers would end
FOREARM = slice(10, 12)  # on a hand or an arm: the unit vector from the elbow to the wrist
TO_CENTRE = slice(12, 14)  # on a token or a card: from the cell to that piece's centre
TIP_LOG_ERROR = 14  # the logarithm of the error that the network expects in TO_TIP
CENTRE_LOG_ERROR = 15  # likewise for TO_CENTRE
CHANNELS = 16
