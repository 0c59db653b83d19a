"""Reading, encoding and saving video files. It knows vision's frames and sources, and judges nothing."""

import vision  # noqa: F401  (first, so that macOS loads the video libraries without warnings)
