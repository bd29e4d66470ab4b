duration: 4s
fabric:
  topology: topology.txt
apps:
- app: server
  hosts: a
- app: client
  hosts: b
  to: a
  connections: 2
  start: 1ms
faults:
- at: 1s
  do: restart
  hosts: a
  for: 1500ms
expect:
  connections.up: 2
version: 1
seed: 1
