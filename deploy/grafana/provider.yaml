apiVersion: 1
providers:
  - name: tellstream
    type: file
    options:
      path: /etc/grafana/boards
