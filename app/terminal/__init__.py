"""What `replay` and `convert` show a person: progress, what was left out, and each game."""
