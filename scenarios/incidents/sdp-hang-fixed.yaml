# sdp-hang.yaml with a driver that wakes a writer on any free space when no completion is due.
version: 1
seed: 1
duration: 2s
fabric: {topology: "star:2", rate: 4xSDR}
machines:
  - hosts: all
    quirks: {sdp_lazy_wake_up: false}
    costs: {copy_page: 1800ns}
apps:
  - {app: netpipe, hosts: h1, to: h0, size: 2MiB, iters: 2}
expect:
  findings.sdp-writer-stalled: 0
  apps.netpipe.ops: 6
