seed: 31
duration: 20s
fabric: {topology: 'star:6'}
sm:
- {hosts: 'index:0', routing: minhop, sweep_interval: 60s}
- {hosts: 'index:2'}
- {switches: 'index:0'}
machines:
- device: hca
  ipoib: {mode: datagram}
apps:
- app: server
  name: s1
  hosts: ['index:3']
  port: 5001
  transport: rc
- app: client
  name: c1
  hosts: ['index:4', 'index:5']
  to: ['index:3']
  port: 5001
  transport: rc
  connections: 1
  heartbeat: 7s
  reconnect: {delay: 1s, jitter: 0, backoff: 2, max_delay: 5s}
  connect_timeout: 500ms
faults: []
