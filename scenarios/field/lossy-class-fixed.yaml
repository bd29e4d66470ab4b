# lossy-class.yaml with its remedy: every queue pair is in the lossless class.
version: 1
duration: 2s
fabric: {topology: "star:10", link_layer: roce, lossless_priorities: [7]}
apps:
  - {app: write-bw, name: bulk, hosts: h1, to: h0, bytes: 30MB, qp: {traffic_class: 236}}
  - {app: write-bw, name: puts, hosts: "h[2-9]", to: h0, port: 18516, bytes: 5MB, qp: {timeout: 7, traffic_class: 236}}
expect:
  apps.bulk.verified_bytes: 30000000
  packets.dropped.buffer_full: 0
  apps.puts.verified_bytes: 40000000
