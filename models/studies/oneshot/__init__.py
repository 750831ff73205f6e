"""Choices in one-shot games, predicted from what people wrote about themselves."""
