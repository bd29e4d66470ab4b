# Rounds alone: a little traffic in every window.
duration: 20s
fabric: {topology: "star:8", timing: coarse}
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: "h[2-7]", to: h1, start: 1ms, heartbeat: 1ms}
expect:
  connections.up: 6
