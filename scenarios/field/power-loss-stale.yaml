# A client loses power, reboots and connects again. The server still holds the old connection
# under the same QP number, and answers REJ 10.
# After spdk/spdk#450.
version: 1
duration: 10s
fabric: {topology: "star:2", link_layer: roce, link_training: 100ms}
apps:
  - {app: server, hosts: h0}
  - {app: client, hosts: h1, to: h0, reconnect: {attempts: 0}}
faults:
  - {at: 1s, do: crash, hosts: h1, for: 2s}
expect:
  cm.rej.10: 1
  connections.up: 0
