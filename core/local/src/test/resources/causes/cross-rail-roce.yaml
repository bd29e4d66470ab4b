# After NVIDIA/nccl#2345, #2013, ROCm/rccl#1303.
duration: 30s
fabric: {topology: rails.net, link_layer: roce}
machines: [{device: hca}]
apps:
  - {app: write-bw, hosts: a0, to: b1, connect: manual, reconnect: {attempts: 0}}
