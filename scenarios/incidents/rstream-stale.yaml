# rstream closes its first connection and opens a second at once, which is refused as stale.
# See docs/incidents.md. It is a race, so some seeds do not show it.
version: 1
seed: 3
duration: 2s
fabric: {topology: "star:2", link_layer: roce}
machines:
  - hosts: all
    device: hca
    quirks: {reuses_qpns: true}
    costs: {destroy_qp: 87ms, create_qp: 1500us, jitter: 0.05}
apps:
  - {app: rstream, hosts: h1, to: h0, max_messages: 2}
expect:
  findings.stale-connection: 1
  cm.rej.10: 1
  apps.rstream.errors: 1
