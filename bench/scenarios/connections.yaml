# Connection management alone: 57,600 connections are made, lost in a restart, and made again.
duration: 10s
fabric: {topology: "fat-tree:16", timing: coarse}
groups: {servers: "h[1-63]", clients: "h[64-1023]"}
apps:
  - {app: server, hosts: servers}
  - {app: client, hosts: clients, to: servers, fanout: 15, connections: 4, start: 1ms, reconnect: {delay: 1s, jitter: 0.5}}
faults:
  - {at: 5s, do: restart, hosts: servers, for: 0s}
expect:
  connections.up: 57600
  connections.lost: 57600
