"""The use cases that every front end shares. They emit events and return results; they print nothing."""
