"""JSON Schemas, generated from the types."""

from typing import Any

import msgspec

from .events import Event
from .predictions import Analysis, Private

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def components(ref_template: str = "#/$defs/{name}") -> dict[str, Any]:
    """Every named type, with `Event` and `Prediction` among them, for embedding in a larger document."""
    (event, analysis, private), named = msgspec.json.schema_components([Event, Analysis, Private], ref_template=ref_template)
    named["Message"]["required"].remove("type")
    named["Event"] = {"title": "Event", "anyOf": event["anyOf"]}
    named["Prediction"] = {
        "title": "Prediction",
        "description": "The event, or a stand-in if it is private, with the analysis added.",
        "type": "object",
        "required": ["game", "seq", "type"],
        "allOf": [analysis, {"anyOf": [*event["anyOf"], private]}],
    }
    return named


def json_schema(name: str) -> dict[str, Any]:
    """A self-contained schema for `Event` or `Prediction`."""
    named = components()
    return {"$schema": _DIALECT, **named.pop(name), "$defs": named}
