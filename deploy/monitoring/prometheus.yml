global:
  scrape_interval: 5s

scrape_configs:
  - job_name: rdmasim
    metrics_path: /q/metrics
    # The image's entry point writes RDMASIM_TOKEN there. A service that has no token ignores the header.
    authorization:
      credentials_file: /tmp/rdmasim-token
    # Compose's DNS gives every replica of a service.
    dns_sd_configs:
      - names: [node-service, switch-service, sm-service, scenario-runner]
        type: A
        port: 8080
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
