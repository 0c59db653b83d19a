"""Turns a stream of `FrameState`s into observations. It sees no pixels, and reads and writes nothing."""
