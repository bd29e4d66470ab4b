# IPoIB in connected mode, with a port that keeps flipping: in the end every connection dies of status 13, and
# netperf falls to a trickle. See docs/incidents.md. The queue and the timers are small, so that it takes seconds.
version: 1
duration: 10s
fabric: {topology: "star:3,ports=2", rate: 1xSDR, link_training: 10ms}
sm: {hosts: h2}
machines:
  - hosts: h[0-1]
    ipoib: {mode: connected, recv_queue_size: 8, stale_after: 500ms}
    quirks: {ipoib_skips_drain: true, destroy_discards_completions: true}
    costs: {wake_up: 25us}
apps:
  - {app: netperf, hosts: h1, to: h0, start: 10ms, length: 9s, socket_size: 349520, size: 64KiB}
faults:
  - {at: 500ms, do: port-down, links: "leaf0:1", for: 300ms, every: 600ms, times: 9}
expect:
  invariants.requests_leaked: "> 0"
  findings.srq-starved: "> 0"
  wc.RNR_RETRY_EXC_ERR: "> 20"
