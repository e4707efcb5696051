"""What the four agents work with: the job, its briefs, the tool's schema and the size of each request."""
