"""Still pictures: finding tokens, learning their pictures, reading cards. All in pixels of the image given."""

from vision.table.cards import CardReading, read_cards
from vision.table.following import find_tokens
from vision.table.learning import Table, learn_table
from vision.table.pieces import Piece
from vision.table.token_set import TokenSet

__all__ = ["CardReading", "Piece", "Table", "TokenSet", "find_tokens", "learn_table", "read_cards"]
