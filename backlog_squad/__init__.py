"""Turns a functional spec into a Feature > Story > Task backlog."""

__version__ = "0.1.0"
