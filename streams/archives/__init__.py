"""Turns the chat archives that people have into events. `reading.Reader` is what each format provides."""
