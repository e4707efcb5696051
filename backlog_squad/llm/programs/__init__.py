"""Command-line programs, run headless, as models."""
