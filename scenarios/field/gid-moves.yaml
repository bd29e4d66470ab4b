# A RoCE port flaps under a job that can reconnect. Its address comes back, but the GID is at another index than before.
# The job keeps the old index, so it never connects again although the port is active.
# After NVIDIA/nccl#2157, where NCCL had cached the index.
version: 1
duration: 20s
fabric: {topology: "rails:machines=2,rails=2", link_layer: roce}
apps:
  - app: collective
    hosts: all
    size: 256KiB
    steps: 10
    compute: 1s
    on_error: reconnect
    qp: {timeout: 14, gid_index: 3}
faults:
  - {at: 2500ms, do: port-down, hosts: h1/mlx5_1, for: 2s}
  - {at: 2500ms, do: gid-change, hosts: h1/mlx5_1, for: 2s}
expect:
  apps.collective.steps: 3
  apps.collective.unfinished: 2
