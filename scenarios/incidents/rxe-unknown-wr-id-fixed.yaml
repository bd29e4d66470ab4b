# rxe-unknown-wr-id.yaml with a library that finds the slots where the driver does, as since rdma-core 13.
version: 1
duration: 2s
fabric: {topology: "star:2", link_layer: roce}
machines:
  - hosts: all
    device: rxe
    quirks: {rxe_slot_offset: 384, silent_invalid_request: true}
apps:
  - {app: rc-pingpong, hosts: h1, to: h0}
expect:
  findings.ring-layout-mismatch: 0
  apps.rc-pingpong.errors: 0
  apps.rc-pingpong.ops: 1000
