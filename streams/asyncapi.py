"""The AsyncAPI document of the Kafka topics. Its schemas are generated from the types."""

from importlib.metadata import version
from typing import Any

from ..schemas.json_schema import components
from .kafka.rejected import Rejected
from .kafka.settings import KafkaSettings

# Each topic's record type, what a worker does with it, and its meaning.
_TOPICS = {
    "events": ("Event", "receive", "What game servers publish, keyed by game id with the murmur2 partitioner."),
    "predictions": (
        "Prediction",
        "send",
        "One for each accepted event, in the game's order. Read with read_committed.",
    ),
    "rejected": ("Rejected", "send", "Refused events with their bytes, which may hold private chat."),
}


def asyncapi() -> dict[str, Any]:
    channels, operations, messages = {}, {}, {}
    for topic, (name, action, meaning) in _TOPICS.items():
        messages[name] = {"name": name, "payload": {"$ref": f"#/components/schemas/{name}"}}
        if name != "Rejected":
            messages[name]["bindings"] = {"kafka": {"key": {"type": "string", "description": "The game's id."}}}
        channels[topic] = {
            "address": f"{{prefix}}.{topic}",
            "description": meaning,
            "parameters": {"prefix": {"description": "The workers' --prefix.", "default": KafkaSettings.prefix}},
            "messages": {name: {"$ref": f"#/components/messages/{name}"}},
        }
        operations[f"{action}{topic.capitalize()}"] = {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "tellstream worker",
            "version": version("tellstream"),
            "description": "A worker reads game events, and writes predictions and rejections.",
        },
        "defaultContentType": "application/json",
        "servers": {"local": {"host": "127.0.0.1:9092", "protocol": "kafka"}},
        "channels": channels,
        "operations": operations,
        "components": {"messages": messages, "schemas": components("#/components/schemas/{name}", [Rejected])},
    }
