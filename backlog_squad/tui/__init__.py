"""The full-screen front end. It holds no rules, and shows what models wrote only as text."""
