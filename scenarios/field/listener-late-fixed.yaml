# listener-late.yaml with its remedy: back-off with jitter.
version: 1
duration: 30s
fabric: {topology: "fat-tree:8"}
apps:
  - {app: server, hosts: h1}
  - app: client
    hosts: h[2-127]
    to: h1
    start: 100ms
    reconnect: {delay: 1s, backoff: 2, max_delay: 8s, jitter: 0.5}
faults:
  - {at: 1s, do: restart, hosts: h1, for: 10s}
expect:
  cm.rej.8: "< 500"
  connections.up: 126
