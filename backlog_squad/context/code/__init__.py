"""Reads a team's code for its names: files, stack, routes and entities."""
