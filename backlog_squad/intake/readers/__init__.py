"""The Word, HTML and PDF readers, and what they share."""
