"""The refinement table's page, and the loopback server behind it."""
