duration: 6s
fabric:
  topology: star:3
  link_layer: roce
apps:
- app: server
  hosts: h1
- app: client
  hosts: h2
  to: h1
  heartbeat: 500ms
  qp:
    timeout: 14
    retry_cnt: 1
  reconnect:
    delay: 700ms
- app: rping
  hosts: h0
  to: h1
  count: 2
faults:
- at: 1s
  do: crash
  hosts: h1
  for: 1s
expect:
  connections.lost: '> 0'
version: 1
seed: 1
