"""Event, prediction and state types, and their JSON Schemas."""
