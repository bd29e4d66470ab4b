# ibv_rc_pingpong on Soft-RoCE: the server exits with "Completion for unknown wr_id 0", and the client hangs.
# See docs/incidents.md.
version: 1
duration: 2s
fabric: {topology: "star:2", link_layer: roce}
machines:
  - hosts: all
    device: rxe
    quirks: {rxe_slot_offset: 260, silent_invalid_request: true}
apps:
  - {app: rc-pingpong, hosts: h1, to: h0}
expect:
  findings.ring-layout-mismatch: "> 0"
  wc.WR_FLUSH_ERR: 500
  apps.rc-pingpong.ops: 0
