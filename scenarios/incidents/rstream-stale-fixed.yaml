# rstream-stale.yaml with an adapter that does not give a freed QPN out again at once.
version: 1
seed: 3
duration: 2s
fabric: {topology: "star:2", link_layer: roce}
machines:
  - hosts: all
    device: hca
    quirks: {reuses_qpns: false}
    costs: {destroy_qp: 87ms, create_qp: 1500us, jitter: 0.05}
apps:
  - {app: rstream, hosts: h1, to: h0, max_messages: 2}
expect:
  findings.stale-connection: 0
  cm.rej.10: 0
  apps.rstream.ops: 8
