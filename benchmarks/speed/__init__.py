"""Time, requests and tokens under a rate limit. docs/performance.md has the method and the figures."""
