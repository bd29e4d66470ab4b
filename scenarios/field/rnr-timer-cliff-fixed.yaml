# rnr-timer-cliff.yaml with its remedy: a short RNR timer.
version: 1
duration: 30s
fabric: {topology: "star:3"}
apps:
  - {app: send-bw, hosts: h2, to: h1, size: 64, iters: 10000, tx_depth: 512, rx_depth: 256, qp: {rnr_retry: 7, min_rnr_timer: 13}}
expect:
  apps.send-bw.ops_per_s: "> 100000"
  apps.send-bw.latency.p99_s: "< 10ms"
