# Clients reconnect while the server is still restarting, and get REJ 8. A fixed delay keeps them in step.
# After spdk/spdk#257.
version: 1
duration: 30s
fabric: {topology: "fat-tree:8"}
apps:
  - {app: server, hosts: h1}
  - app: client
    hosts: h[2-127]
    to: h1
    start: 100ms
    reconnect: {delay: 500ms}
faults:
  - {at: 1s, do: restart, hosts: h1, for: 10s}
expect:
  cm.rej.8: "> 2000"
  connections.up: 126
