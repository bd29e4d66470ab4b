# A tenth of million-reconnect, for many services: 1,000 clients hold 100,000 connections to 166 servers, which all restart.
duration: 20s
fabric: {topology: "fat-tree:36", timing: distributed}
sm: {hosts: h0}
groups:
  servers: h[1-166]
  clients: h[1664-2663]
machines:
  - {hosts: all, path_cache: true}
apps:
  - {app: server, hosts: servers, backlog: 1024}
  - app: client
    hosts: clients
    to: servers
    start: 100ms
    fanout: 20
    connections: 5
    reconnect: {delay: 2s, backoff: 2, max_delay: 4s, jitter: 0.5}
faults:
  - {at: 12s, do: restart, hosts: servers, for: 500ms}
expect:
  connections.up: 100000
  connections.half_open: 0
  connections.never_lost: 0
  connections.unrecovered: 0
