# wrong-pkey.yaml with its remedy: the right index.
version: 1
duration: 2s
fabric: {topology: "star:3"}
sm:
  partitions:
    - {pkey: 0x7fff, limited: all}
    - {pkey: 0x10, full: "h[1-2]"}
apps:
  - {app: write-bw, hosts: h2, to: h1, connect: manual, qp: {pkey_index: 1}}
expect:
  packets.dropped: 0
  apps.write-bw.verified_bytes: 2000000
