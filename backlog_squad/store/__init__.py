"""SQLite files and their migrations. The only place that holds SQL."""
