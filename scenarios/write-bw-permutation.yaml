# Every host of a fat tree streams RDMA WRITEs to one other, and each receiver checks every byte.
version: 1
duration: 100ms
fabric:
  topology: fat-tree:16
  timing: {host: 1us, switch: 1us}
  rate: 100Gbps
sm: {query_time: 0s}         # so that all flows start together
apps:
  - {app: write-bw, hosts: all, pattern: permutation, bytes: 2MB}
expect:
  bytes.delivered: 2048000000
  apps.write-bw.verified_bytes: 2048000000
  packets.dropped: 0
