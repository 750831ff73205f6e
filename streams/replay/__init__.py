"""Runs the analyzer over archives, in one process or several, and writes what comes out."""
