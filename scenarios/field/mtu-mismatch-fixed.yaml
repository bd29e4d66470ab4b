# mtu-mismatch.yaml with its remedy: the same MTU on both sides.
version: 1
duration: 2s
fabric: {topology: "star:3"}
apps:
  - {app: send-bw, hosts: h2, to: h1, connect: manual, qp: {mtu: 1024, server_mtu: 1024}}
expect:
  wc.REM_INV_REQ_ERR: 0
  apps.send-bw.verified_bytes: 2000000
