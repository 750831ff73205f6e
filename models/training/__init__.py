"""Fits and judges models on labelled games. Nothing here is on the serving path."""
