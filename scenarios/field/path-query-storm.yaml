# 1,536 processes, 16 on each of 96 hosts, resolve routes to 31 servers together, and get ROUTE_ERROR -110.
# The report gives no cause: the subnet administrator's queue is a hypothesis.
# After ofiwg/libfabric#3017.
version: 1
duration: 4s
fabric: {topology: "fat-tree:8"}
sm: {query_time: 250us}
machines:
  - {hosts: all, path_cache: false}
apps:
  - {app: server, hosts: "h[1-31]"}
  - {app: client, hosts: "h[32-127]", to: "h[1-31]", fanout: 8, connections: 16, start: 100ms, reconnect: {attempts: 0}}
expect:
  connections.failed: "> 1000"
