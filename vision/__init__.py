"""From pictures and sound to observations. Internal: the public names are in `referee`."""

import sys

if sys.platform == "darwin":
    from vision.native_log import noise_dropped

    # Whichever of the two is loaded second makes macOS warn of duplicate classes, which are never used.
    with noise_dropped():
        import av  # noqa: F401
        import cv2  # noqa: F401
