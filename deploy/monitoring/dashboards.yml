apiVersion: 1
providers:
  - name: rdmasim
    type: file
    options: {path: /etc/grafana/dashboards}
