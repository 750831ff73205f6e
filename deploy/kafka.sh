#!/usr/bin/env bash
# Runs one Apache Kafka node on 127.0.0.1, in the foreground, for tests and local use. Needs Java 17+ and Maven.
#
#   deploy/kafka.sh [PORT] [DATA_FOLDER] [SETTING=VALUE ...]
#   deploy/kafka.sh --fetch     download only, and print the folder of jars
#
# The controller listens on PORT+1. Starting again with the same folder keeps the topics. KAFKA_HEAP sets the heap
# (default 512m), and KAFKA_JIT_LEVEL=1 trades top speed for a quicker start.
set -euo pipefail

version=4.1.1
jars="${XDG_CACHE_HOME:-$HOME/.cache}/tellstream/kafka-$version"

need() {
  command -v "$1" >/dev/null || { echo "$0 needs $2, but there is no '$1' on PATH" >&2; exit 2; }
}

if [ ! -d "$jars" ]; then
  need mvn Maven
  echo "Fetching Apache Kafka $version from Maven Central" >&2
  mkdir -p "$(dirname "$jars")"
  partial=$(mktemp -d "$jars.XXXXXX")
  mvn -q -B -f "$(dirname "$0")/kafka-pom.xml" -Dkafka.version="$version" -DoutputDirectory="$partial" \
    dependency:copy-dependencies >&2
  if [ -d "$jars" ]; then rm -r "$partial"; else mv "$partial" "$jars"; fi
fi
if [ "${1:-}" = --fetch ]; then
  echo "$jars"
  exit
fi

need java "Java 17 or later"
port=${1:-9092}
mkdir -p "${2:-tellstream-data/kafka}"
data=$(cd "${2:-tellstream-data/kafka}" && pwd)
controller=127.0.0.1:$((port + 1))

cat >"$data/server.properties" <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@$controller
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://$controller
advertised.listeners=PLAINTEXT://127.0.0.1:$port
log.dirs=$data/logs
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
log.cleaner.dedupe.buffer.size=16777216
END
printf '%s\n' "${@:3}" >>"$data/server.properties"

java=(java -Xmx"${KAFKA_HEAP:-512m}" -XX:+UseSerialGC -XX:TieredStopAtLevel="${KAFKA_JIT_LEVEL:-4}" -cp "$jars/*"
  -Dorg.slf4j.simpleLogger.defaultLogLevel=warn)
if [ ! -f "$data/logs/meta.properties" ]; then
  "${java[@]}" kafka.tools.StorageTool format -t dGVsbHN0cmVhbS1sb2NhbA -c "$data/server.properties" >/dev/null
fi
echo "Starting Kafka on 127.0.0.1:$port, with its data in $data" >&2
exec "${java[@]}" kafka.Kafka "$data/server.properties"
