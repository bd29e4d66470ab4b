# The unfairness experiment of Zhu et al., SIGCOMM 2015. Four hosts write to R. PFC shares R's link among the ports of its
# switch, and H4 has a port to itself. The seed decides how ECMP spreads the others.
version: 1
duration: 1s
fabric: {topology: testbed.topo, link_layer: roce, rate: 40Gbps}
apps:
  - {app: write-bw, name: H1, hosts: H1, to: R, port: 18515, bytes: 40MB}
  - {app: write-bw, name: H2, hosts: H2, to: R, port: 18516, bytes: 40MB}
  - {app: write-bw, name: H3, hosts: H3, to: R, port: 18517, bytes: 40MB}
  - {app: write-bw, name: H4, hosts: H4, to: R, port: 18518, bytes: 40MB}
expect:
  apps.H4.bytes_per_s: "> 1600000000"
  apps.H1.bytes_per_s: "< 1300000000"
