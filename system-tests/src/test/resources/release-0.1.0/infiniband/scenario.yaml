duration: 8s
fabric:
  topology: topology.txt
  timing: coarse
  start: cold
sm:
  routing: minhop
groups:
  servers: n1
  clients: n2
apps:
- app: Server
  hosts: servers
- app: client
  hosts: clients
  to: servers
  connections: 2
  start: 1s
  heartbeat: 500ms
  qp:
    timeout: 14
    retry_cnt: 1
  reconnect:
    delay: 700ms
- app: rping
  hosts: clients
  to: servers
  count: 2
  start: 1s
faults:
- at: 2s
  do: restart
  hosts: servers
  for: 1s
- at: 4s
  do: port-down
  hosts: clients
- at: 5s
  do: port-up
  hosts: clients
- do: pause
  hosts: n1
  for: 100ms
  at: 1.762001s
expect:
  connections.lost: '> 0'
  apps.Server.ops: '> 0'
version: 1
seed: 1
