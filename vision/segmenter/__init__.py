"""The network that labels a picture: table, hand, arm, body, token or card. Stills and video share it."""
