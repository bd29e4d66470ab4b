# A switch's port is stuck sending pause frames to the spine. The pauses spread, and stop a flow between two other leaves.
# After sonic-net/sonic-mgmt#14526.
version: 1
duration: 1s
fabric:
  topology: leaf-spine:leaves=3,spines=1,hosts=2
  link_layer: roce
  lossless_priorities: [3, 4]
apps:
  - {app: write-bw, name: through, hosts: h2, to: h0, bytes: 20MB, start: 1ms, qp: {traffic_class: 106}}
  - {app: write-bw, name: victim, hosts: h3, to: h4, bytes: 20MB, start: 1ms, qp: {traffic_class: 106}}
faults:
  - {at: 2ms, do: pause-storm, links: "leaf0:3"}
expect:
  apps.through.unfinished: 1
  apps.victim.unfinished: 1
  packets.dropped: 0
