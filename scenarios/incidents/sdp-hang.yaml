# NetPIPE over SDP stops for ever in a large write, although the writer has credits and nothing was lost.
# See docs/incidents.md. It is a race, so some seeds do not show it.
version: 1
seed: 1
duration: 2s
fabric: {topology: "star:2", rate: 4xSDR}
machines:
  - hosts: all
    quirks: {sdp_lazy_wake_up: true}
    costs: {copy_page: 1800ns}
apps:
  - {app: netpipe, hosts: h1, to: h0, size: 2MiB, iters: 2}
expect:
  findings.sdp-writer-stalled: 1
