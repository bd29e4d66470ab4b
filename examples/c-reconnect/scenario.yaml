# Three clients ride out their server's restarts and a pulled cable, while the server's own cable loses packets.
version: 1
duration: 8s
fabric: {topology: "star:5"}
apps:
  - {app: program, name: server, hosts: h1, command: ./server}
  - {app: program, name: client, hosts: "h[2-4]", start: 100ms, command: ./client h1}
faults:
  - {do: restart, hosts: h1, at: 1s, for: 200ms, every: 1s, times: 3}
  - {do: port-down, hosts: h4, at: 4s, for: 700ms}
  - {do: loss, hosts: h1, at: 500ms, for: 5s, rate: 0.02}
expect:
  apps.server.failed: 0
  connections.up: 3
