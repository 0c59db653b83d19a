"""Training of the contact network, on close-ups of one token that are simulated here."""
