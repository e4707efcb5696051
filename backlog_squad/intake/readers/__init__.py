"""The Word and HTML readers, and what they share."""
