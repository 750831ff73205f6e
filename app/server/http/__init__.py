"""The HTTP API: who may call it, and a module for each group of routes."""
