"""What `tellstream serve` runs: the analyzer on SQLite, or a follower of Kafka that fills the same history."""
