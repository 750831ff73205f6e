groups:
  - name: tellstream
    rules:
      - alert: TellstreamNoWorkers
        expr: absent(up{job="tellstream-worker"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running. Events wait in Kafka until one starts.

      - alert: TellstreamProcessDown
        expr: up{job=~"tellstream-.+"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer. See its log."

      - alert: TellstreamStalled
        expr: tellstream_stalled > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} makes no progress. Its /healthz names what has stalled."

      - alert: TellstreamFallingBehind
        expr: histogram_quantile(0.95, sum by (le) (rate(tellstream_latency_seconds_bucket{job="tellstream-worker"}[5m]))) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Predictions are seconds late. Add workers, up to one for each partition.

      - alert: TellstreamEventsLost
        # A worker may find the loss before its first scrape, and then the counter never rises.
        expr: >-
          increase(tellstream_lost_offsets_total[1h]) > 0
          or (tellstream_lost_offsets_total > 0 unless tellstream_lost_offsets_total offset 1h)
        labels: { severity: critical }
        annotations:
          summary: Kafka deleted events before they were read. Raise the topic's retention.

      - alert: TellstreamManyRejections
        expr: >-
          sum by (job) (rate(tellstream_rejections_total[10m]))
          > 0.01 * sum by (job) (rate(tellstream_events_total[10m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of events are rejected. The dashboard lists the reasons.

      - alert: TellstreamAllPrivateGames
        expr: sum(increase(tellstream_all_private_games_total[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A game had only private messages. List its public channel in game_start.public.

      - alert: TellstreamRepeatedRecoveries
        expr: increase(tellstream_recoveries_total[15m]) > 20
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps restoring partitions after Kafka errors. Check the brokers."

      - alert: TellstreamModelDrift
        expr: max by (task) (delta(tellstream_learner_drifts[6h])) > 0
        labels: { severity: info }
        annotations:
          summary: The accuracy of the {{ $labels.task }} model has changed. See the dashboard's models page.
