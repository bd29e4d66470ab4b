# Sixteen hosts write to one, with DCQCN. Compare with --set fabric.ecn=false.
version: 1
duration: 1s
fabric: {topology: "star:17", link_layer: roce, ecn: true}
apps:
  - {app: write-bw, name: incast, hosts: "h[1-16]", to: h0, bytes: 25MB}
expect:
  apps.incast.verified_bytes: 400000000
  apps.incast.bytes_per_s: "> 10625000000"
