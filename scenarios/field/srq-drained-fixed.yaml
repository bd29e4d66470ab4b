# srq-drained.yaml with its remedy: a queue that is deeper than all that can be in flight.
version: 1
duration: 300s
fabric: {topology: "star:10"}
apps:
  - {app: nvmeof-target, hosts: h1, io_time: 20s, srq_depth: 1024}
  - {app: nvmeof-host, hosts: "h[2-9]", to: h1, iodepth: 64, rate_iops: 0, reconnect: {delay: 2s, jitter: 0.5}}
expect:
  connections.lost: 0
  connections.failed: 0
  connections.up: 8
