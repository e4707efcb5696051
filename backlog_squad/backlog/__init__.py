"""The backlog and its rules. Pure: no board, no model and no I/O."""
