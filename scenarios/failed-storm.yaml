# A storm that fails: of its twenty faults, some leave connections down for good. docs/guides/failed-storm.md finds out which, and why.
version: 1
seed: 1
duration: 40s
fabric: {topology: "fat-tree:8", timing: coarse}
groups:
  servers: h[1-8]
  clients: h[9-127]
apps:
  - {app: server, hosts: servers}
  - app: client
    hosts: clients
    to: servers
    fanout: 2
    start: 100ms
    heartbeat: 1s
    qp: {timeout: 14, retry_cnt: 6}
    reconnect: {delay: 1s, attempts: 4}
faults:
  - {at: 1s, do: latency, hosts: h20, add: 5ms, for: 3s}
  - {at: 2s, do: restart, hosts: "h[1-4]", for: 1s}
  - {at: 3s, do: loss, links: "leaf4:5", rate: 0.02, for: 4s}
  - {at: 4s, do: pause, hosts: h7, for: 500ms}
  - {at: 5s, do: port-down, hosts: "h[40-43]", for: 1s}
  - {at: 6s, do: crash, hosts: h77, for: 1s}
  - {at: 7s, do: port-down, links: "leaf9:6", for: 2s}
  - {at: 8s, do: corrupt, hosts: h2, rate: 0.01, for: 3s}
  - {at: 9s, do: duplicate, hosts: h90, rate: 0.2, for: 3s}
  - {at: 10s, do: restart, hosts: "h[100-110]", for: 2s}
  - {at: 11s, do: switch-down, switches: core3, for: 2s}
  - {at: 12s, do: restart, hosts: h6, for: 2500ms}
  - {at: 13s, do: latency, links: "leaf0:7", add: 1ms, for: 5s}
  - {at: 14500ms, do: port-down, hosts: h6, for: 2s}
  - {at: 16s, do: drop, hosts: h30, packets: rc.ack, count: 3, for: 2s}
  - {at: 17s, do: pause, hosts: "h[50-60]", for: 1s}
  - {at: 19s, do: restart, hosts: h8, for: 0s}
  - {at: 21s, do: reorder, hosts: h3, rate: 0.1, by: 2ms, for: 2s}
  - {at: 23s, do: port-down, hosts: h120, for: 500ms}
  - {at: 25s, do: addr-change, hosts: h64}
expect:
  connections.up: 238
