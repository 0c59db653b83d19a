"""Measurements of the referee: accuracy, speed and memory."""
