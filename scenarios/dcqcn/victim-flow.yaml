# The victim flow of Zhu et al., SIGCOMM 2015. Four hosts write to R, and the pauses spread back to their switch. They slow
# VS, whose way to VR has no congested link. With this seed ECMP puts two of the four on each uplink, as in the paper.
version: 1
seed: 17
duration: 1s
fabric: {topology: testbed.topo, link_layer: roce, rate: 40Gbps}
apps:
  - {app: write-bw, name: incast, hosts: "H[11-14]", to: R, bytes: 40MB}
  - {app: write-bw, name: victim, hosts: VS, to: VR, bytes: 30MB, start: 2ms}
expect:
  apps.victim.bytes_per_s: "< 1800000000"
