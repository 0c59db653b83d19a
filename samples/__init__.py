"""A seeded table simulator with exact truth, a sample game and a print-and-play set."""
