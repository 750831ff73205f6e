#!/bin/sh
# Publishes a file of JSON Lines over HTTP:  publish_curl.sh http://127.0.0.1:8000 game.jsonl
# Each event has a `seq`, so curl may retry when the server is busy or away.
exec curl --silent --show-error --fail-with-body --retry 5 --retry-connrefused \
    --header "Authorization: Bearer ${TELLSTREAM_PUBLISH_TOKEN:-}" \
    --header "Content-Type: application/x-ndjson" \
    --data-binary "@$2" "$1/events"
