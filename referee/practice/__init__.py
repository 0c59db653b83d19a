"""Test my table: a practice whose right answers are known, and which is saved as no game."""
