# promtool test rules deploy/prometheus/alerts_test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a busy, healthy stack with old troubles raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="tellstream-worker", instance="a"}', values: 1x90 }
      - { series: 'tellstream_stalled{instance="a"}', values: 0x85 1 1 0 0 0 }
      - { series: 'tellstream_events_total{job="tellstream-worker"}', values: 0+1000x90 }
      - { series: 'tellstream_rejections_total{job="tellstream-worker"}', values: 0+5x90 }
      - { series: 'tellstream_latency_seconds_bucket{job="tellstream-worker", le="1.0"}', values: 0+99x90 }
      - { series: 'tellstream_latency_seconds_bucket{job="tellstream-worker", le="10.0"}', values: 0+100x90 }
      - { series: 'tellstream_latency_seconds_bucket{job="tellstream-worker", le="+Inf"}', values: 0+100x90 }
      - { series: tellstream_lost_offsets_total, values: 7x90 }
      - { series: tellstream_all_private_games_total, values: 2x90 }
      - { series: tellstream_recoveries_total, values: 0x70 12x20 }
      - { series: 'tellstream_learner_drifts{task="acts"}', values: 3x90 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 87m, exp_samples: [] }

  - name: the only worker dies
    interval: 1m
    input_series:
      - { series: 'up{job="tellstream-worker", instance="a"}', values: 1 1 0x10 }
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{ labels: '{alertname="TellstreamNoWorkers"}', value: 1 }]
    alert_rule_test:
      - alertname: TellstreamProcessDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: warning, job: tellstream-worker, instance: a }
            exp_annotations: { summary: a does not answer. See its log. }

  - name: a worker that is up but in every kind of trouble
    interval: 1m
    input_series:
      - { series: 'up{job="tellstream-worker", instance="a"}', values: 1x30 }
      - { series: 'tellstream_stalled{instance="a"}', values: 1x30 }
      - { series: 'tellstream_events_total{job="tellstream-worker"}', values: 0x30 }
      - { series: 'tellstream_rejections_total{job="tellstream-worker"}', values: 0+5x30 }
      - { series: 'tellstream_latency_seconds_bucket{job="tellstream-worker", le="2.5"}', values: 0+80x30 }
      - { series: 'tellstream_latency_seconds_bucket{job="tellstream-worker", le="10.0"}', values: 0+100x30 }
      - { series: 'tellstream_latency_seconds_bucket{job="tellstream-worker", le="+Inf"}', values: 0+100x30 }
      - { series: 'tellstream_lost_offsets_total{instance="while running"}', values: 0x10 7x20 }
      - { series: 'tellstream_lost_offsets_total{instance="on starting"}', values: _x10 7x20 }
      - { series: tellstream_all_private_games_total, values: 0x10 1x20 }
      - { series: tellstream_recoveries_total, values: 0+4x30 }
      - { series: 'tellstream_learner_drifts{task="acts"}', values: 0x10 1x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="TellstreamStalled"}', value: 1 }
          - { labels: '{alertname="TellstreamFallingBehind"}', value: 1 }
          - { labels: '{alertname="TellstreamEventsLost"}', value: 2 }
          - { labels: '{alertname="TellstreamManyRejections"}', value: 1 }
          - { labels: '{alertname="TellstreamAllPrivateGames"}', value: 1 }
          - { labels: '{alertname="TellstreamRepeatedRecoveries"}', value: 1 }
          - { labels: '{alertname="TellstreamModelDrift"}', value: 1 }
