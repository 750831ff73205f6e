# The whole stack on one machine. Every port is published on 127.0.0.1 only. See docs/deploy.md.
name: tellstream

x-tellstream: &tellstream
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment: &settings
    TELLSTREAM_KAFKA: kafka:19092
    TELLSTREAM_PARTITIONS: ${TELLSTREAM_PARTITIONS:-12}
  depends_on:
    kafka:
      condition: service_healthy
  healthcheck: &health
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
    interval: 15s
    timeout: 5s
    start_period: 60s

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,STACK://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,STACK://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,STACK:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # tellstream creates its topics itself, with the partitions and compaction that they need.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  worker:
    <<: *tellstream
    command: [worker]
    deploy:
      replicas: 2

  learner:
    <<: *tellstream
    command: [learner, --data, /data]
    volumes: ["learner:/data"]

  dashboard:
    <<: *tellstream
    command: [serve, --host, 0.0.0.0, --port, "8000", --data, /data]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["dashboard:/data"]
    environment:
      <<: *settings
      TELLSTREAM_PUBLISH_TOKEN: ${TELLSTREAM_PUBLISH_TOKEN:?set it in deploy/.env, as docs/deploy.md shows}
      TELLSTREAM_MODERATE_TOKEN: ${TELLSTREAM_MODERATE_TOKEN:?set it in deploy/.env, as docs/deploy.md shows}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    secrets: [publish_token]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/tellstream.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/tellstream.yaml:ro
      - ./grafana/board.json:/etc/grafana/boards/tellstream.json:ro
      - grafana:/var/lib/grafana
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env, as docs/deploy.md shows}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/boards/tellstream.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    depends_on: [prometheus]

secrets:
  # Prometheus gets the token that cannot read scores.
  publish_token:
    environment: TELLSTREAM_PUBLISH_TOKEN

volumes:
  kafka:
  learner:
  dashboard:
  prometheus:
  grafana:
