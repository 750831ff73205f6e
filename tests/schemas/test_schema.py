"""The generated schemas and API documents say what the product does."""

import json

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator
from support.server import RUDE, Server, analysed

from tellstream.app.cli import main
from tellstream.app.demo import GAMES
from tellstream.app.server.http.routes import ROUTES
from tellstream.models import Analyzer
from tellstream.schemas.predictions import Rejection

SAMPLES = [json.loads(line) for file in sorted(GAMES.iterdir()) for line in file.read_bytes().splitlines()]
RARER = [
    {"game": 7, "player": 1, "text": "integer ids", "unknown": True},
    {"game": 7, "player": None, "text": "anonymous", "ts": 1.5, "type": None},
    {"game": 7, "player": 1, "text": "a numbered channel", "channel": 5},
    {"game": 7, "type": "join", "player": 2, "wolves": 1},
    {"game": 7, "type": "alias", "player": 2, "name": "two"},
    {"game": 7, "type": "reveal", "player": 2, "team": "other"},
    {"game": 7, "type": "profile", "player": 2, "text": "I like puzzles."},
    {"game": 7, "type": "label", "of": 0, "act": "other"},
]


def printed(*document):
    result = CliRunner().invoke(main, ["schema", *document])
    assert result.exit_code == 0, result.output
    return json.loads(result.output)


def validator(*document):
    Draft202012Validator.check_schema(schema := printed(*document))
    return Draft202012Validator(schema)


def test_accepted_events_and_their_predictions_fit():
    events, predictions, either = validator("event"), validator("prediction"), validator()
    samples = SAMPLES[::4] + RARER
    for event, prediction in zip(samples, analysed(samples), strict=True):
        events.validate(event)
        predictions.validate(prediction)
    either.validate(RARER[0])
    assert not predictions.is_valid(RARER[0])
    assert not either.is_valid({})


@pytest.mark.parametrize(
    "event",
    [
        {"player": "a", "text": "no game"},
        {"game": "g", "player": "a", "text": 5},
        {"game": "", "player": "a", "text": "empty id"},
        {"game": "g", "type": "shout", "player": "a", "text": "hi"},
        {"game": "g", "type": "phase", "phase": "dusk"},
        {"game": "g", "type": "game_start", "players": list(range(201))},
    ],
)
def test_what_the_analyzer_rejects_does_not_fit(event):
    assert isinstance(Analyzer().process(json.dumps(event).encode()), Rejection)
    assert not validator("event").is_valid(event)


def references(node):
    if isinstance(node, dict):
        yield from [node["$ref"]] if "$ref" in node else []
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from references(child)


@pytest.mark.parametrize("name", ["openapi", "asyncapi"])
def test_every_reference_resolves(name):
    document = printed(name)
    found = set(references(document))
    assert "#/components/schemas/Event" in found
    for reference in found:
        node = document
        for step in reference.split("/")[1:]:
            assert step in node, reference
            node = node[step]


def test_openapi_lists_every_route():
    documented = {(method.upper(), path) for path, item in printed("openapi")["paths"].items() for method in item}
    served = {(method, path.replace(":[^/]+", "")) for method, path, *_ in ROUTES}
    assert documented == served - {("GET", "/"), ("GET", "/openapi.json")}


def test_real_replies_fit_openapi(tmp_path):
    game = [event for event in SAMPLES if event["game"] == "orchard"]
    calls = [
        ("post", "/events", "", [*game, game[0], {}, {"game": "orchard", "player": "zoe", "text": RUDE}]),
        ("post", "/events", "", {}),
        ("get", "/games", "", None),
        ("get", "/games/{id}", "", None),
        ("get", "/games/{id}/explanation", "?player=zoe", None),
        ("get", "/games/{id}/explanation", "", None),
        ("post", "/games/{id}/dismissal", "", None),
        ("get", "/games/{id}/export", "", None),
        ("get", "/alerts", "?state=all", None),
        ("get", "/accounts", "?q=zoe", None),
        ("get", "/accounts/{id}", "?account=zoe", None),
        ("get", "/search", "?q=zoe", None),
        ("get", "/audit", "", None),
        ("get", "/status", "", None),
        ("get", "/models", "", None),
        ("get", "/rejections", "", None),
        ("get", "/healthz", "", None),
    ]
    with Server(tmp_path, "--no-learn") as server:
        document = server.get("/openapi.json").json
        for method, path, query, body in calls:
            reply = server.request(method.upper(), path.format(id="orchard") + query, body)
            replies = document["paths"][path][method]["responses"]
            schema = replies.get(str(reply.status), replies["default"])["content"]["application/json"]["schema"]
            Draft202012Validator(schema | {"components": document["components"]}).validate(reply.json)
