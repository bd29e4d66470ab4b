# 960 clients hold 57,600 connections to 63 servers. Every server restarts at once, and while the
# clients storm back, cables flap under live traffic and links slow down.
version: 1
seed: 1
duration: 30s
fabric:
  topology: fat-tree:16       # 1,024 hosts, 320 switches
  timing: coarse              # 1 ms host links, so that it also runs well over Kafka
sm: {hosts: h0}
groups:
  servers: h[1-63]
  clients: h[64-1023]
apps:
  - {app: server, hosts: servers, port: 4420, backlog: 1024, accept_time: 100us}
  - app: client
    hosts: clients
    to: servers
    port: 4420
    start: 100ms
    fanout: 15                # each client picks 15 servers,
    connections: 4            # and makes 4 connections to each
    heartbeat: 4s
    qp: {timeout: 14, retry_cnt: 6}   # a send gives up after 7 x 67 ms
    reconnect: {delay: 1s, backoff: 2, max_delay: 4s, jitter: 0.2}
faults:
  - {at: 3s, do: restart, hosts: servers, for: 2s}
  - {at: 5s, do: latency, hosts: "h[1-8]", add: 5ms, jitter: 1ms, for: 8s}
  - {at: 9s, do: port-down, hosts: "h[64-95]", for: 2s, every: 5s, times: 2}
  - {at: 10s, do: port-down, hosts: h9, for: 1s}
  - {at: 10500ms, do: port-down, links: "leaf1:9", for: 2s}
expect:
  connections.up: 57600
  connections.half_open: 0
  connections.never_lost: 0
  connections.lost: ">= 57600"
  wc.RETRY_EXC_ERR: "> 0"
  apps.client.corrupt: 0
  recovery.p99_s: "< 15"
