"""What is stored or handed over: plans, records, markers, results, flows, and a board's items."""
