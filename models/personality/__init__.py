"""Rudeness and personality."""
