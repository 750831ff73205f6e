"""Suspicion: who is on the hidden team."""
