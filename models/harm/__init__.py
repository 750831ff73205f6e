"""Flags harm in chat for human moderators."""
