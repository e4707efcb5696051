"""Flow files, and the reviews and checkpoints that they add to a run."""
