"""`moose start`: the home page, from which everything is done without a terminal."""
