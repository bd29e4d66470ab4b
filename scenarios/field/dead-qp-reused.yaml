# A transfer engine stripes batches over eight rails, and one port flaps. During the outage the other rails make up for it.
# Afterwards the rail is used again with its dead queue pair, and every batch runs into the timeout of 20 s.
# After kvcache-ai/Mooncake#3596.
version: 1
duration: 100s
fabric: {topology: "rails:machines=2,rails=8", link_layer: roce}
apps:
  - {app: striped-write, hosts: h0, to: h1, size: 256KiB, interval: 1s, on_error: reuse, qp: {timeout: 14}}
faults:
  - {at: 5.000015s, do: port-down, hosts: h0/mlx5_3, for: 10s} # while a slice is on its way
expect:
  apps.striped-write.errors: ">= 3"
  apps.striped-write.ops: "< 20"
