# For `rdmasim ibsim`: the fabric waits for a real OpenSM, and the clients connect with its path records.
version: 1
duration: 60s
fabric: {topology: "fat-tree:4"}
sm: external
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: "h[2-15]", to: h1, heartbeat: 200ms}
faults:
  - {at: 30s, do: port-down, links: "leaf0:3", for: 10s}
expect:
  connections.up: 14
