"""Runtimes that feed the analyzer: Kafka, Faust, SQLite and archives."""
