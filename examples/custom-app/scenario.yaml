# Fourteen clients keep a connection each, through a restart and then a crash of their server.
version: 1
duration: 60s
fabric: {topology: "fat-tree:4", timing: coarse}
apps:
  - {app: io.rdmasim.example.Holder, hosts: h1}
  - {app: io.rdmasim.example.Keeper, hosts: "h[2-15]", start: 100ms, server: h1, probe_every: 1s}
faults:
  - {at: 5s, do: restart, hosts: h1, for: 200ms}
  - {at: 15s, do: crash, hosts: h1, for: 2s}
expect:
  connections.up: 14
  connections.lost: 28
  connections.half_open: 0
