"""JSON Schemas, generated from the types."""

from collections.abc import Iterable
from typing import Any

import msgspec

from .events import MAX_ID_LENGTH, Event
from .predictions import Analysis, Private

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def components(ref_template: str = "#/$defs/{name}", more: Iterable[type] = ()) -> dict[str, Any]:
    """Every named type, with `Event`, `Prediction` and `more` among them, for embedding in a larger document."""
    types = [Event, Analysis, Private, *more]
    (event, analysis, private, *_), named = msgspec.json.schema_components(types, ref_template=ref_template)
    _allow_integer_ids(named)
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


def _allow_integer_ids(node: Any, is_name: bool = False) -> None:
    """The types hold ids, channels and objects as strings, but the decoder also takes integers."""
    if isinstance(node, dict):
        if node.get("type") == "string" and (is_name or node.get("maxLength") == MAX_ID_LENGTH):
            node["type"] = ["string", "integer"]
        for name, child in node.items():
            _allow_integer_ids(child, is_name or name in ("channel", "public", "object", "target"))
    elif isinstance(node, list):
        for child in node:
            _allow_integer_ids(child, is_name)


def json_schema(name: str | None = None) -> dict[str, Any]:
    """A self-contained schema for `Event` or `Prediction`, or with no name for either."""
    named = components()
    if name is None:
        either = [{"$ref": f"#/$defs/{each}"} for each in ("Event", "Prediction")]
        return {"$schema": _DIALECT, "anyOf": either, "$defs": named}
    return {"$schema": _DIALECT, **named.pop(name), "$defs": named}
