# Two machines with two RoCE adapters each, on rails that no switch joins. The rings cross from one rail to the other,
# so the first all-reduce hangs: ibv_modify_qp times out, and is tried again for a minute and a half.
# After NVIDIA/nccl#2345, where the rings crossed rails despite NCCL_CROSS_NIC=0.
version: 1
duration: 2min
fabric: {topology: "rails:machines=2,rails=2,spines=0", link_layer: roce}
apps:
  - {app: collective, name: probe, hosts: all, size: 1MiB, steps: 1, cross_nic: true, qp: {timeout: 22, gid_index: 3}}
expect:
  apps.probe.steps: 0
  apps.probe.errors: 2
