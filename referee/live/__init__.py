"""The table page, for a game in front of a camera or a saved one under review."""
