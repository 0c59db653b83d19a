"""Reports of a wrong call: one round, with all that is needed to judge it again."""
