"""Trains the network that finds hands, arms, heads, tokens and cards. See models/README.md."""
