# 504 clients lose a slow server for ten seconds. See docs/debugging.md for a sweep that compares their back-off policies.
version: 1
duration: 60s
fabric: {topology: "fat-tree:8"}
apps:
  - {app: server, hosts: h1, backlog: 32, accept_time: 5ms}
  - app: client
    hosts: h[2-127]
    to: h1
    connections: 4
    start: 100ms
    connect_timeout: 1s
    reconnect: {delay: 250ms, backoff: 2, max_delay: 8s, jitter: full}
faults:
  - {at: 20s, do: restart, hosts: h1, for: 10s}
expect:
  connections.up: 504
