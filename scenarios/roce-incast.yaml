# Eight hosts write to one over RoCEv2. PFC loses nothing, but its pauses reach back over the cable between the leaves
# and slow a flow that has no part in the congestion. Compare with --set fabric.flow_control=none.
version: 1
duration: 2s
fabric:
  topology: leaf-spine:leaves=2,spines=1,hosts=9
  link_layer: roce
  flow_control: pfc
apps:
  - {app: write-bw, name: incast, hosts: "h[2-8,10]", to: h0, bytes: 50MB, start: 1ms, qp: {timeout: 10}}
  - {app: write-bw, name: bystander, hosts: h9, to: h1, bytes: 10MB, start: 5ms, qp: {timeout: 10}}
expect:
  apps.incast.verified_bytes: 400000000
  apps.bystander.verified_bytes: 10000000
