"""From pictures and sound to observations. Internal: the public names are in `referee`."""
