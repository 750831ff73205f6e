"""A game as people see it, read from its predictions, for the store, the dashboard, the report and the terminal."""
