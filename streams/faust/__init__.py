"""The Faust engine. `from tellstream.streams.faust import add_agent` adds it to an app of your own."""

from .agent import add_agent

__all__ = ["add_agent"]
