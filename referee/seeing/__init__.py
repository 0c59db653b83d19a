"""Where the referee meets vision. Nothing else in `referee` loads a vision library."""
