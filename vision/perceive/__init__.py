"""Turns each frame into a `FrameState`. Nothing here knows of rounds, turns or penalties."""
