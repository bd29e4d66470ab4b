# gid-moves.yaml with its remedy: the job looks its GID up each time that it connects.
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
    qp: {timeout: 14}
faults:
  - {at: 2500ms, do: port-down, hosts: h1/mlx5_1, for: 2s}
  - {at: 2500ms, do: gid-change, hosts: h1/mlx5_1, for: 2s}
expect:
  apps.collective.steps: 10
  apps.collective.unfinished: 0
