"""Each module has `measure(quick)`, which gives rows of (what, measured, peer or target)."""
