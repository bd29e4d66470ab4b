# The settings are copied in, because these images' own users could not read a mount from a checkout with a strict umask.
FROM prom/prometheus:v3.5.0 AS prometheus
COPY --chown=65534:65534 prometheus.yml /etc/prometheus/prometheus.yml
# Prometheus reads a token from a file, but not from a variable.
ENTRYPOINT ["sh", "-c", "printf %s \"${RDMASIM_TOKEN:-none}\" >/tmp/rdmasim-token && exec prometheus \"$@\"", "sh"]
CMD ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]

FROM grafana/grafana:12.1.0 AS grafana
COPY --chown=472:0 datasource.yml /etc/grafana/provisioning/datasources/rdmasim.yml
COPY --chown=472:0 dashboards.yml /etc/grafana/provisioning/dashboards/rdmasim.yml
COPY --chown=472:0 rdmasim.json /etc/grafana/dashboards/rdmasim.json
