# dead-qp-reused.yaml with its remedy: a rail whose queue pair has failed gets a new one.
version: 1
duration: 100s
fabric: {topology: "rails:machines=2,rails=8", link_layer: roce}
apps:
  - {app: striped-write, hosts: h0, to: h1, size: 256KiB, interval: 1s, on_error: reconnect, qp: {timeout: 14}}
faults:
  - {at: 5.000015s, do: port-down, hosts: h0/mlx5_3, for: 10s} # while a slice is on its way
expect:
  apps.striped-write.errors: 0
  apps.striped-write.ops: 100
  connections.up: 8
