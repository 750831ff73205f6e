"""Accusations and role claims."""
