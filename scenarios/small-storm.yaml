# The storm in miniature, with every kind of fault: a quick run, and a capture small enough to read.
version: 1
duration: 30s
fabric:
  topology: fat-tree:4        # 16 hosts, 20 switches
  timing: coarse
  start: cold                 # the subnet manager brings the fabric up
groups:
  servers: h[1-3]
  clients: h[4-15]
apps:
  - {app: server, hosts: servers}
  - app: client
    hosts: clients
    to: servers
    connections: 2
    heartbeat: 2s
    qp: {timeout: 14, retry_cnt: 6}
    reconnect: {delay: 500ms, backoff: 2, max_delay: 2s, jitter: 0.2}
faults:
  - {at: 0s, do: drop, hosts: h1, packets: cm.rep, count: 2}
  - {at: 6s, do: restart, hosts: servers, for: 1s}
  - {at: 7s, do: latency, hosts: h2, add: 5ms, jitter: 1ms, for: 3s}
  - {at: 10s, do: port-down, hosts: h5}
  - {at: 12s, do: port-up, hosts: h5}
  - {at: 13s, do: crash, hosts: h3, for: 1s}
  - {at: 14s, do: loss, links: "leaf3:3", rate: 0.05, for: 3s}
expect:
  connections.up: 72
  connections.never_lost: 0
  wc.RETRY_EXC_ERR: "> 0"
