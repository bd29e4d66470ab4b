# PFC protects only the class of the bulk traffic. Other queue pairs are left in class 0, and lose packets under load.
# After NVIDIA/nccl#2383, whose fabric maps class 236 to priority 5. Here it is priority 7.
version: 1
duration: 2s
fabric: {topology: "star:10", link_layer: roce, lossless_priorities: [7]}
apps:
  - {app: write-bw, name: bulk, hosts: h1, to: h0, bytes: 30MB, qp: {traffic_class: 236}}
  - {app: write-bw, name: puts, hosts: "h[2-9]", to: h0, port: 18516, bytes: 5MB, qp: {timeout: 7}}
expect:
  apps.bulk.verified_bytes: 30000000
  packets.dropped.buffer_full: "> 0"
  wc.RETRY_EXC_ERR: "> 0"
