"""The refinement table's SQLite file. Rules live in `backlog_squad.table`."""
