"""Keeps a board in step with a backlog: follow the spec, compare, publish, undo."""
