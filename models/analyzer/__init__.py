"""The analyzer: games, their rosters, repeats and expiry, and the components that read them."""
