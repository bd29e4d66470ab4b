# unfairness.yaml with DCQCN, which shares the link among the flows.
version: 1
duration: 1s
fabric: {topology: testbed.topo, link_layer: roce, rate: 40Gbps, ecn: true}
apps:
  - {app: write-bw, name: H1, hosts: H1, to: R, port: 18515, bytes: 40MB}
  - {app: write-bw, name: H2, hosts: H2, to: R, port: 18516, bytes: 40MB}
  - {app: write-bw, name: H3, hosts: H3, to: R, port: 18517, bytes: 40MB}
  - {app: write-bw, name: H4, hosts: H4, to: R, port: 18518, bytes: 40MB}
expect:
  apps.H4.bytes_per_s: "< 1350000000"
  apps.H1.bytes_per_s: "> 1100000000"
