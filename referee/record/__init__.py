"""The game record: what was seen, and what people corrected."""
