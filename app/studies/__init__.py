"""Spreadsheets in, and reports out, for `tellstream code` and `tellstream oneshot`."""
