# Three NVMe-oF hosts reach a target over two fabrics that do not meet, and each leaf reboots in turn.
# I/O waits until a keep-alive has timed out, and then goes on by the other fabric without an error.
# Try --set fabric.link_layer=roce, or --set apps.nvmeof-host.adapter=mlx5_0 for hosts with one path.
version: 1
duration: 150s
fabric: {topology: "rails:machines=4,rails=2,spines=0"}
apps:
  - {app: nvmeof-target, hosts: h3}
  - {app: nvmeof-host, hosts: "h[0-2]", to: h3, rate_iops: 5}
faults:
  - {at: 10s, do: switch-down, switches: leaf0, for: 40s}
  - {at: 80s, do: switch-down, switches: leaf1, for: 40s}
expect:
  connections.up: 6
  nvme.io_errors: 0
  nvme.io_stall.max_s: "< 8"
