# flap-outlasts-retries.yaml with its remedy: a timeout with which the retries outlast the outage.
version: 1
duration: 15s
fabric: {topology: "star:3"}
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: h2, to: h1, heartbeat: 10ms, qp: {timeout: 18, retry_cnt: 7}, reconnect: {attempts: 0}}
faults:
  - {at: 5s, do: port-down, hosts: h1, for: 1s}
expect:
  wc.RETRY_EXC_ERR: 0
  connections.never_lost: 1
