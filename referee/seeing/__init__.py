"""The adapter from vision: it runs vision on frames and photos, and turns the results into records."""

import vision  # noqa: F401  (first, so that macOS loads the video libraries without warnings)
