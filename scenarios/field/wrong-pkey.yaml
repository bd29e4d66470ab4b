# The hosts are only limited members of the default partition, which is at index 0. The usable one is at index 1.
# After NVIDIA/nvshmem#82.
version: 1
duration: 2s
fabric: {topology: "star:3"}
sm:
  partitions:
    - {pkey: 0x7fff, limited: all}
    - {pkey: 0x10, full: "h[1-2]"}
apps:
  - {app: write-bw, hosts: h2, to: h1, connect: manual, qp: {pkey_index: 0}}
expect:
  packets.dropped.bad_pkey: "> 0"
  apps.write-bw.verified_bytes: 0
