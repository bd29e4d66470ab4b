# victim-flow.yaml with DCQCN, which slows the senders to R before the pauses spread.
version: 1
seed: 17
duration: 1s
fabric: {topology: testbed.topo, link_layer: roce, rate: 40Gbps, ecn: true}
apps:
  - {app: write-bw, name: incast, hosts: "H[11-14]", to: R, bytes: 40MB}
  - {app: write-bw, name: victim, hosts: VS, to: VR, bytes: 30MB, start: 2ms}
expect:
  apps.victim.bytes_per_s: "> 2500000000"
