# Very many clients connect to one slow server, and their REQs run out of retries.
# The report gives no cause: the full backlog is a hypothesis.
# After ofiwg/libfabric#5774.
version: 1
duration: 120s
fabric: {topology: "fat-tree:8"}
apps:
  - {app: server, hosts: h1, backlog: 8, accept_time: 20ms}
  - {app: client, hosts: "h[2-127]", to: h1, connections: 2, start: 100ms, reconnect: {attempts: 0}}
expect:
  cm.backlog_drops: "> 0"
  connections.failed: "> 50"
