# What a user tries first: two clients, and a server that restarts.
duration: 5s
fabric: {topology: "star:4"}
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: "h[2-3]", to: h1, heartbeat: 1s}
faults:
  - {at: 2s, do: restart, hosts: h1, for: 1s}
expect:
  connections.up: 2
  connections.lost: 2
