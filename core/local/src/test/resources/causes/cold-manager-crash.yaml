seed: 64
duration: 20s
fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=3', start: cold}
machines:
- {device: rxe, path_cache: true}
apps:
- app: server
  name: s0
  hosts: ['index:2']
  port: 5000
  transport: sdp
- app: client
  name: c0
  hosts: ['index:3', 'index:5']
  to: ['index:2']
  port: 5000
  transport: sdp
  connections: 2
  heartbeat: 7s
  reconnect: {delay: 200ms, jitter: 0, backoff: 1, max_delay: 5s}
  connect_timeout: 500ms
faults:
- do: crash
  at: 5ms
  for: 2s
  hosts: ['index:1', 'index:2', 'index:0']
