# power-loss-stale.yaml with its remedy: the client tries again after the reject.
version: 1
duration: 10s
fabric: {topology: "star:2", link_layer: roce, link_training: 100ms}
apps:
  - {app: server, hosts: h0}
  - {app: client, hosts: h1, to: h0, reconnect: {attempts: 3}}
faults:
  - {at: 1s, do: crash, hosts: h1, for: 2s}
expect:
  cm.rej.10: 1
  connections.up: 1
