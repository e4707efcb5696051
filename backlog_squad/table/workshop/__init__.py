"""A topic's backlog at the refinement table: drafting it, changing it and publishing it."""
