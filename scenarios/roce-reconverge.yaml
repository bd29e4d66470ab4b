# A leaf loses one of its four uplinks. The other leaves keep hashing flows onto that spine until the routes change,
# which here takes longer than the 470 ms that a queue pair retries for. With the default of 50ms nothing is lost.
version: 1
duration: 30s
fabric:
  topology: leaf-spine:leaves=4,spines=4,hosts=8
  link_layer: roce
  timing: coarse
  reconvergence: 2s
apps:
  - {app: server, hosts: "h[0-1]"}
  - app: client
    hosts: h[8-31]
    to: h[0-1]
    start: 100ms
    connections: 2
    heartbeat: 500ms
    qp: {timeout: 14, retry_cnt: 6}
    reconnect: {delay: 200ms, backoff: 2, max_delay: 2s, jitter: 0.2}
faults:
  - {at: 5s, do: port-down, links: "leaf0:9"}
expect:
  connections.up: 96
  connections.lost: "> 0"
  packets.dropped.no_route: "> 0"
