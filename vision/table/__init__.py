"""Still pictures: finding tokens, learning their pictures, reading cards. All in the image's pixels."""

from vision.table.advice import Advice, Note, advise
from vision.table.cards import CardReading, read_card, read_cards
from vision.table.learning import Table, learn_table
from vision.table.matching import Shared, shared_pictures
from vision.table.pieces import Piece
from vision.table.token_set import TokenSet

__all__ = [
    "Advice",
    "CardReading",
    "Note",
    "Piece",
    "Shared",
    "Table",
    "TokenSet",
    "advise",
    "learn_table",
    "read_card",
    "read_cards",
    "shared_pictures",
]
