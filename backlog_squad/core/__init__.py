"""The backlog's own vocabulary as plain data. No I/O and no LangChain."""
