# A link flaps under traffic, and sends fail with status 12: the outage is longer than timeout x retries.
# The report only suspects that cause.
# After NVIDIA/nccl#905.
version: 1
duration: 15s
fabric: {topology: "star:3"}
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: h2, to: h1, heartbeat: 10ms, qp: {timeout: 14, retry_cnt: 7}, reconnect: {attempts: 0}}
faults:
  - {at: 5s, do: port-down, hosts: h1, for: 1s}
expect:
  wc.RETRY_EXC_ERR: 1
  connections.up: 0
