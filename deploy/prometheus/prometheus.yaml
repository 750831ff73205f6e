global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

# The alert rules and the board select by these job names.
scrape_configs:
  - job_name: tellstream-worker
    # Compose gives the name one address for each replica.
    dns_sd_configs:
      - { names: [worker], type: A, port: 9464, refresh_interval: 15s }
  - job_name: tellstream-learner
    static_configs:
      - targets: ["learner:9464"]
  - job_name: tellstream-dashboard
    authorization:
      credentials_file: /run/secrets/publish_token
    static_configs:
      - targets: ["dashboard:8000"]
