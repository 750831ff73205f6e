"""Online learning: challengers that replace the serving model only when they are reliably better."""
