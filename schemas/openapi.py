"""The OpenAPI document of `tellstream serve`. Its schemas are generated from the types."""

from importlib.metadata import version
from typing import Any

from . import api
from .explanations import Explanation
from .json_schema import components

_BODIES = (
    api.Receipt,
    api.GameList,
    api.Dismissal,
    Explanation,
    api.ModelList,
    api.RejectionList,
    api.Health,
    api.Problem,
)
_PUBLISHER, _MODERATOR = {"publishToken": []}, {"moderateToken": []}


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def _reply(description: str, name: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": _ref(name)}}}


def _text(description: str, media_type: str) -> dict[str, Any]:
    return {"description": description, "content": {media_type: {"schema": {"type": "string"}}}}


def _parameter(name: str, description: str, where: str = "query", required: bool = False, **schema: Any) -> Any:
    schema = {"type": "integer" if "minimum" in schema else "string"} | schema
    return {"name": name, "in": where, "required": required, "description": description, "schema": schema}


def _operation(name: str, summary: str, replies: dict[str, Any], *parameters: Any, **more: Any) -> dict[str, Any]:
    replies = replies | {"default": _reply("The request was refused.", "Problem")}
    return {"operationId": name, "summary": summary, "parameters": list(parameters), "responses": replies} | more


def _post_events() -> dict[str, Any]:
    one_or_many = {"anyOf": [_ref("Event"), {"type": "array", "items": _ref("Event")}]}
    content = {"application/json": {"schema": one_or_many}, "application/x-ndjson": {"schema": {"type": "string"}}}
    either = {"application/json": {"schema": {"anyOf": [_ref("Receipt"), _ref("Problem")]}}}
    replies = {
        "200": _reply("Each event's fate. Some may have been rejected.", "Receipt"),
        "403": {"description": "The token does not allow these events, or the source is refused.", "content": either},
        "413": _reply("The request is too large, and no event was taken.", "Problem"),
        "422": _reply("Every event was rejected.", "Receipt"),
        "429": _reply("The server is overloaded, and no event was taken. Send them again.", "Problem"),
        "503": _reply("The disk or the broker failed. Send the `failed` events again.", "Receipt"),
    }
    return _operation(
        "publishEvents",
        "Publish one event, an array or JSON Lines. A label needs the moderate token; the rest need the publish token.",
        replies,
        requestBody={"required": True, "content": content},
        security=[_PUBLISHER, _MODERATOR],
    )


def _game_paths() -> dict[str, Any]:
    game = _parameter("id", "The game's id.", "path", required=True)
    listing = _operation(
        "listGames",
        "List the games, those that most need attention first.",
        {"200": _reply("The games.", "GameList")},
        _parameter("q", "Part of a game's id, or of a player's id or name."),
        _parameter("show", "Which games to list.", enum=["all", "attention", "live", "ended"], default="all"),
        _parameter("limit", "How many to list.", minimum=0, maximum=10_000, default=1000),
        _parameter("offset", "How many to skip.", minimum=0, default=0),
    )
    explanation = _operation(
        "explainScore",
        "The evidence behind a player's suspicion.",
        {"200": _reply("The parts that add up to the score.", "Explanation")},
        game,
        _parameter("player", "The player's id.", required=True),
        _parameter("n", "The moment to explain. The default is the latest.", minimum=0),
        _parameter("limit", "How many pieces of evidence to list.", minimum=0, default=12),
    )
    summary = {"200": _reply("The game.", "GameSummary")}
    dismissal = {"content": {"application/json": {"schema": _ref("Dismissal")}}}
    return {
        "/games": {"get": listing},
        "/games/{id}": {
            "get": _operation("getGame", "One game, with its latest `n` and `suspicion`.", summary, game),
            "delete": _operation("deleteGame", "Delete a game's history.", {"204": {"description": "Done."}}, game),
        },
        "/games/{id}/dismissal": {
            "post": _operation("dismissAlerts", "Dismiss a game's alerts.", summary, game, requestBody=dismissal)
        },
        "/games/{id}/explanation": {"get": explanation},
    }


def _other_paths() -> dict[str, Any]:
    stream = _operation(
        "streamPredictions",
        "Predictions as server-sent events: those that are kept, then new ones as they come.",
        {"200": _text("Each event's `data` is a Prediction, and its `id` is where to resume.", "text/event-stream")},
        _parameter("game", "One game's id. Without it, every game."),
        _parameter("after", "The last `id` received. For one game, that is its `n`.", minimum=-1),
        _parameter("Last-Event-ID", "Like `after`, and takes its place.", "header", minimum=-1),
    )
    rejections = _operation(
        "listRejections",
        "The latest rejected events, without their content.",
        {"200": _reply("The rejections.", "RejectionList")},
        _parameter("limit", "How many to list.", minimum=0, maximum=1000, default=100),
    )
    models = {"200": _reply("The versions.", "ModelList")}
    metrics = {"200": _text("The text format.", "text/plain")}
    health = {"200": _reply("They can.", "Health"), "503": _reply("The disk or the broker is failing.", "Health")}
    return {
        "/stream": {"get": stream},
        "/models": {"get": _operation("listModels", "Model versions, their accuracy, and the learner.", models)},
        "/rejections": {"get": rejections},
        "/metrics": {
            "get": _operation("getMetrics", "Prometheus metrics.", metrics, security=[_PUBLISHER, _MODERATOR])
        },
        "/healthz": {"get": _operation("getHealth", "Whether events can be taken.", health, security=[])},
    }


def openapi() -> dict[str, Any]:
    schemas = components("#/components/schemas/{name}", _BODIES)
    schemas["Fate"]["properties"]["prediction"] |= _ref("Prediction")
    del schemas["Fate"]["properties"]["prediction"]["default"]
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "tellstream HTTP API",
            "version": version("tellstream"),
            "description": "Game events in, predictions out. A server on loopback with no tokens asks for none.",
            "license": {"name": "Apache 2.0", "identifier": "Apache-2.0"},
        },
        "servers": [{"url": "http://127.0.0.1:8000"}],
        "security": [_MODERATOR],
        "paths": {"/events": {"post": _post_events()}} | _game_paths() | _other_paths(),
        "components": {
            "schemas": schemas,
            "securitySchemes": {name: {"type": "http", "scheme": "bearer"} for name in _PUBLISHER | _MODERATOR},
        },
    }
