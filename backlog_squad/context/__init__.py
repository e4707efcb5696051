"""Background for the agents, from which nothing is built: notes, glossaries and API descriptions."""
