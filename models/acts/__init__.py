"""Speech acts."""
