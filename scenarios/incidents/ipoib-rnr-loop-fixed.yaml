# ipoib-rnr-loop.yaml with a driver that drains a passive queue pair before it destroys it, as since Linux 2.6.22.
version: 1
duration: 10s
fabric: {topology: "star:3,ports=2", rate: 1xSDR, link_training: 10ms}
sm: {hosts: h2}
machines:
  - hosts: h[0-1]
    ipoib: {mode: connected, recv_queue_size: 8, stale_after: 500ms}
    quirks: {ipoib_skips_drain: false, destroy_discards_completions: true}
    costs: {wake_up: 25us}
apps:
  - {app: netperf, hosts: h1, to: h0, start: 10ms, length: 9s, socket_size: 349520, size: 64KiB}
faults:
  - {at: 500ms, do: port-down, links: "leaf0:1", for: 300ms, every: 600ms, times: 9}
expect:
  findings.srq-starved: 0
  wc.RNR_RETRY_EXC_ERR: 0
  apps.netperf.bytes: "> 1000000000"
