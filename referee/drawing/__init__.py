"""Drawing on videos and photos: overlays, highlights, photo finishes and annotated pictures."""

import vision  # noqa: F401  (first, so that macOS loads the video libraries without warnings)
