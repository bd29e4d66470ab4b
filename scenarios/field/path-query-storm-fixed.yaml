# path-query-storm.yaml with its remedy: each host caches its paths.
version: 1
duration: 4s
fabric: {topology: "fat-tree:8"}
sm: {query_time: 250us}
machines:
  - {hosts: all, path_cache: true}
apps:
  - {app: server, hosts: "h[1-31]"}
  - {app: client, hosts: "h[32-127]", to: "h[1-31]", fanout: 8, connections: 16, start: 100ms, reconnect: {attempts: 0}}
expect:
  connections.failed: 0
  connections.up: 12288
