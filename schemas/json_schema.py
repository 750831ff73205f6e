"""JSON Schemas, generated from the types."""

from collections.abc import Iterable
from typing import Any

import msgspec

from .events import OR_INTEGER, Event
from .predictions import Analysis, Private

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def components(ref_template: str = "#/$defs/{name}", more: Iterable[type] = ()) -> dict[str, Any]:
    """Every named type, with `Event`, `Prediction` and `more` among them, for embedding in a larger document."""
    types = [Event, Analysis, Private, *more]
    (event, analysis, private, *_), named = msgspec.json.schema_components(types, ref_template=ref_template)
    _allow_integers(named)
    # An event with no `type` is a message.
    named["Message"]["required"].remove("type")
    named["Message"]["properties"]["type"]["enum"].append(None)
    named["Event"] = {"title": "Event", "anyOf": event["anyOf"]}
    named["Prediction"] = {
        "title": "Prediction",
        "description": "The event, or a stand-in if it is private, with the analysis added.",
        "type": "object",
        "required": ["game", "seq", "type"],
        "allOf": [analysis, {"anyOf": [*event["anyOf"], private]}],
    }
    return named


def _allow_integers(node: Any) -> None:
    if isinstance(node, dict) and node.pop(OR_INTEGER, False):
        node["type"] = ["string", "integer"]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        _allow_integers(child)


def json_schema(name: str | None = None) -> dict[str, Any]:
    """A self-contained schema for `Event` or `Prediction`, or with no name for either."""
    named = components()
    if name is None:
        either = [{"$ref": f"#/$defs/{each}"} for each in ("Event", "Prediction")]
        return {"$schema": _DIALECT, "anyOf": either, "$defs": named}
    return {"$schema": _DIALECT, **named.pop(name), "$defs": named}
