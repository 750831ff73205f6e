#!/bin/sh
# Publishes one game's JSON Lines to Kafka:  publish_kcat.sh 127.0.0.1:9092 tellstream.events GAME game.jsonl
# kcat hashes keys with CRC32 unless told otherwise, and the workers expect Java's murmur2.
exec kcat -P -b "$1" -t "$2" -k "$3" -X partitioner=murmur2_random -X enable.idempotence=true -l "$4"
