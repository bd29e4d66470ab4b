# A reconnect storm over SDP sockets on Soft-RoCE: the servers restart, one crashes, and some clients lose their ports.
version: 1
duration: 20s
fabric: {topology: "fat-tree:8", link_layer: roce, timing: coarse}
groups:
  servers: h[0-7]
  clients: h[8-127]
machines:
  - {hosts: all, device: rxe}
apps:
  - {app: server, hosts: servers, transport: sdp}
  - app: client
    hosts: clients
    to: servers
    transport: sdp
    heartbeat: 2s
    echo_timeout: 2s
    connect_timeout: 2s
    qp: {timeout: 14, retry_cnt: 6}
    reconnect: {delay: 500ms, backoff: 2, max_delay: 2s, jitter: 0.2}
faults:
  - {at: 2s, do: restart, hosts: servers, for: 1s}
  - {at: 6s, do: crash, hosts: h3, for: 1s}
  - {at: 8s, do: port-down, hosts: "h[8-15]", for: 2s}
expect:
  connections.up: 960
  connections.never_lost: 0
  apps.client.corrupt: 0
