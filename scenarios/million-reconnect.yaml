# 10,000 clients hold a million connections to 1,663 servers, between 200,000 pairs of hosts.
# Every server restarts at once. It needs a heap of 4 GB: JAVA_OPTS=-Xmx4g.
version: 1
seed: 1
duration: 20s
fabric:
  topology: fat-tree:36       # 11,664 hosts, 1,620 switches
  timing: coarse
sm: {hosts: h0}
groups:
  servers: h[1-1663]
  clients: h[1664-11663]
machines:
  - {hosts: all, path_cache: true}
apps:
  - {app: server, hosts: servers, backlog: 1024}
  - app: client
    hosts: clients
    to: servers
    start: 100ms
    fanout: 20                # each client picks 20 servers,
    connections: 5            # and makes 5 connections to each
    reconnect: {delay: 2s, backoff: 2, max_delay: 4s, jitter: 0.5}
faults:
  - {at: 12s, do: restart, hosts: servers, for: 500ms}
expect:
  connections.up: 1000000
  connections.half_open: 0
  connections.never_lost: 0
  connections.unrecovered: 0
