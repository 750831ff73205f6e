"""Tokens and player names, as every per-line model sees them."""
