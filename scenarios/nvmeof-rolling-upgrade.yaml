# 24 NVMe-oF targets restart in turn. They stand in pairs, and each pair holds the same subsystems.
# With the gap below, the second of a pair goes down before the hosts have reconnected to the first, and I/O stalls
# although one of the two is always running. Try --set apps.nvmeof-host.reconnect_delay=1s, or apps.nvmeof-host.paths=1.
version: 1
duration: 170s
fabric:
  topology: leaf-spine:leaves=4,spines=2,hosts=7
  timing: coarse
groups:
  targets: h[4-27]
apps:
  - {app: nvmeof-target, hosts: targets, subsystems: 2}
  - {app: nvmeof-host, hosts: "h[0-3]", to: targets, paths: 2, reconnect_delay: 10s, rate_iops: 2}
faults:
  - {at: 10s, do: restart, hosts: targets, for: 4s, rolling: {batch: 1, gap: 2s}}
expect:
  connections.up: 192
  nvme.io_errors: 0
  nvme.io_stall.max_s: "< 11"
