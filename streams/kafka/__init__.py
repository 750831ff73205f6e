"""Apache Kafka: the exactly-once worker, the learner, and publishing to and following their topics."""
