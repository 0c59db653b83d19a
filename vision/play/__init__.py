"""Following a game in motion: the bare table, arms, the card turn, presses and their timing."""
