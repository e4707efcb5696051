"""The squad. Each agent gets its model and its tool as arguments."""
