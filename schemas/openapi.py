"""The OpenAPI document of `tellstream serve`. Its schemas are generated from the types."""

from importlib.metadata import version
from typing import Any

from . import api
from .explanations import Explanation
from .json_schema import components
from .moderation import ALERT_KINDS, ALERT_STATES

_BODIES = (
    *(api.Receipt, api.GameList, api.Dismissal, Explanation, api.GameExport),
    *(
        api.AlertList,
        api.Decision,
        api.Decisions,
        api.Decided,
        api.AccountList,
        api.Account,
        api.SearchResults,
        api.Audit,
    ),
    *(api.ModelList, api.RejectionList, api.Status, api.Health, api.Problem),
)
_DONE = {"204": {"description": "Done."}}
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


def _body(name: str, required: bool = True) -> dict[str, Any]:
    return {"required": required, "content": {"application/json": {"schema": _ref(name)}}}


def _limit(default: int, minimum: int = 1, maximum: int = 1000) -> Any:
    return _parameter("limit", "How many to list.", minimum=minimum, maximum=maximum, default=default)


def _only(*names: str) -> list[Any]:
    none = {"community": ", or with `-` of none"}
    return [_parameter(name, f"Only those of this {name}{none.get(name, '')}.") for name in names]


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
        "Publish an event, an array or JSON Lines. A label needs a moderator's token, and the rest the publish token.",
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
        _limit(1000, 0, 10_000),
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
    dismissal = _body("Dismissal", required=False)
    evidence = {"200": _reply("A file to save.", "GameExport")}
    return {
        "/games": {"get": listing},
        "/games/{id}": {
            "get": _operation("getGame", "One game, with its latest `n` and `suspicion`.", summary, game),
            "delete": _operation("deleteGame", "Delete a game's history.", _DONE, game),
        },
        "/games/{id}/dismissal": {
            "post": _operation("dismissAlerts", "Dismiss a game's alerts.", summary, game, requestBody=dismissal)
        },
        "/games/{id}/explanation": {"get": explanation},
        "/games/{id}/export": {
            "get": _operation("exportGame", "A game's lines, alerts and decisions.", evidence, game)
        },
    }


def _alert_paths() -> dict[str, Any]:
    alert, one = _parameter("id", "The alert's id.", "path", required=True), {"200": _reply("The alert.", "Alert")}
    listing = _operation(
        "listAlerts",
        "The queue: the gravest kind first, and within a kind the newest.",
        {"200": _reply("A page of alerts.", "AlertList")},
        _parameter("state", f"Any of {', '.join(ALERT_STATES)}, with commas; `decided`; or `all`.", default="open"),
        _parameter("kind", f"Any of {', '.join(ALERT_KINDS)}, with commas; or `harm` for every flag."),
        *_only("community", "account", "game"),
        _limit(100, 0),
        _parameter("after", "The `next` of the page before."),
    )
    decide = _operation("decideAlert", "Decide on an alert, or reopen it.", one, alert, requestBody=_body("Decision"))
    several = {"200": _reply("The alerts.", "Decided")}
    return {
        "/alerts": {"get": listing},
        "/alerts/{id}": {"get": _operation("getAlert", "One alert, with the lines around it.", one, alert)},
        "/alerts/{id}/decision": {"post": decide},
        "/decisions": {
            "post": _operation("decideAlerts", "Decide on several alerts.", several, requestBody=_body("Decisions"))
        },
    }


def _account_paths() -> dict[str, Any]:
    account = (
        _parameter("id", "The account's id.", "path", required=True),
        _parameter("community", "Its community. It is needed only if several have such an account."),
    )
    after = _parameter("after", "The `next` of the page before.", minimum=0)
    listing = _operation(
        "listAccounts",
        "Accounts, those with the most offences first.",
        {"200": _reply("A page of accounts.", "AccountList")},
        _parameter("q", "Part of an id or a name. Without it, only accounts with offences are listed."),
        *_only("community"),
        _limit(50),
        _parameter("offset", "How many to skip.", minimum=0, default=0),
    )
    search = _operation(
        "search",
        "Search names and chat, whatever their letter case and accents.",
        {"200": _reply("What was found.", "SearchResults")},
        _parameter("q", 'Words, "a phrase" or a beginning*.', required=True),
        *_only("community", "game"),
        _limit(50),
        after,
    )
    audit = _operation(
        "getAudit",
        "Decisions, corrections, deletions and erasures.",
        {"200": _reply("A page of the log.", "Audit")},
        *_only("community", "account", "game"),
        _parameter("by", "Only what this moderator did."),
        _limit(100),
        after,
    )
    record = {"200": _reply("The account.", "Account")}
    return {
        "/accounts": {"get": listing},
        "/accounts/{id}": {
            "get": _operation("getAccount", "A person's names, games, alerts and decisions.", record, *account),
            "delete": _operation("eraseAccount", "Erase a person's words and names. For admins.", _DONE, *account),
        },
        "/search": {"get": search},
        "/audit": {"get": audit},
    }


def _other_paths() -> dict[str, Any]:
    stream = _operation(
        "streamPredictions",
        "Predictions as server-sent events: those that are kept, then new ones as they come.",
        {"200": _text("Each event's `data` is a Prediction, and its `id` is where to resume.", "text/event-stream")},
        _parameter("game", "One game's id. Without it, every game."),
        _parameter("after", "The last `id` received. For one game, that is its `n`.", minimum=-1),
        _parameter("Last-Event-ID", "Like `after`, and takes its place.", "header", minimum=-1),
        _parameter("view", "With 1 and `game`, `view` on a prediction says what it changed.", minimum=0, maximum=1),
    )
    rejections = _operation(
        "listRejections",
        "The latest rejected events, without their content.",
        {"200": _reply("The rejections.", "RejectionList")},
        _limit(100, 0),
    )
    models = {"200": _reply("The versions.", "ModelList")}
    status = {"200": _reply("The status.", "Status")}
    metrics = {"200": _text("The text format.", "text/plain")}
    health = {"200": _reply("They can.", "Health"), "503": _reply("The disk or the broker is failing.", "Health")}
    return {
        "/stream": {"get": stream},
        "/models": {"get": _operation("listModels", "Model versions, their accuracy, and the learner.", models)},
        "/rejections": {"get": rejections},
        "/status": {"get": _operation("getStatus", "Who is asking, and whether the data is up to date.", status)},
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
        "paths": {"/events": {"post": _post_events()}}
        | _game_paths()
        | _alert_paths()
        | _account_paths()
        | _other_paths(),
        "components": {
            "schemas": schemas,
            "securitySchemes": {name: {"type": "http", "scheme": "bearer"} for name in _PUBLISHER | _MODERATOR},
        },
    }
