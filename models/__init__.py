"""Training of the press classifier, and the build step of the hand model."""
