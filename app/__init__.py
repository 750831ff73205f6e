"""The command line and the web dashboard."""
