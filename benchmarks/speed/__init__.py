"""Time, requests and tokens under a rate limit. docs/measurements.md has the method and the figures."""
