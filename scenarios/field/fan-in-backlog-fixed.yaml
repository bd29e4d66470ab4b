# fan-in-backlog.yaml with its remedy: a larger backlog.
version: 1
duration: 120s
fabric: {topology: "fat-tree:8"}
apps:
  - {app: server, hosts: h1, backlog: 1024, accept_time: 20ms}
  - {app: client, hosts: "h[2-127]", to: h1, connections: 2, start: 100ms, reconnect: {attempts: 0}}
expect:
  connections.failed: 0
  connections.up: 252
