"""Where the referee meets vision. Nothing else in `referee` loads a vision library."""

import vision  # noqa: F401  (before any video library, which it loads without warnings on macOS)
