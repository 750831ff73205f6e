"""The published experiments, rerun on any labelled games. Each paper's `study` returns its tables."""
