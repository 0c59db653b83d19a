"""What the saved games say about the people who played them. It loads no vision library."""
