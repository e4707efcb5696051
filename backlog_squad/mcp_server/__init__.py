"""The stdio server through which outside agents sit at the table."""
