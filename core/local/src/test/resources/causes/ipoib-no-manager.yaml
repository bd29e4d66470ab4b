seed: 282
duration: 20s
fabric: {topology: 'star:6'}
machines:
- device: rxe
  ipoib: {mode: connected}
apps:
- app: server
  name: s1
  hosts: ['index:4', 'index:1']
  port: 5001
  transport: sdp
- app: client
  name: c1
  hosts: ['index:2', 'index:3']
  to: ['index:4', 'index:1']
  port: 5001
  transport: sdp
  connections: 2
  heartbeat: 7s
  reconnect: {delay: 200ms, jitter: 0, backoff: 2, max_delay: 5s}
faults:
- {do: port-down, at: '0', for: 5s, hosts: master-sm}
