"""Codes messages by example. `coder` serves a trained coder without scikit-learn."""
