# 512 sends are in flight and 256 receives posted. Each RNR NAK costs 655 ms, as timer code 0 is the longest wait.
# After ydb-platform/nbs#5790.
version: 1
duration: 30s
fabric: {topology: "star:3"}
apps:
  - {app: send-bw, hosts: h2, to: h1, size: 64, iters: 10000, tx_depth: 512, rx_depth: 256, qp: {rnr_retry: 7, min_rnr_timer: 0}}
expect:
  apps.send-bw.ops_per_s: "< 1000"
  apps.send-bw.latency.p99_s: "> 1s"
