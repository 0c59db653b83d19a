"""A tournament from roster to podium: its file, its seating, its standings and its pages."""
