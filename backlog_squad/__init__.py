"""Turns a functional spec into a Feature > Story > Task backlog."""
