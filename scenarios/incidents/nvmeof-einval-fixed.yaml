# nvmeof-einval.yaml with a host that has no deadline for the whole connect, as since Linux 6.0.
version: 1
seed: 1
duration: 100s
fabric: {topology: "star:4", link_layer: roce}
groups:
  targets: h[1-3]
machines:
  - {hosts: all, device: hca}
  - hosts: h0
    quirks: {nvme_connect_deadline: none}
    costs: {nvme_admin_queue: 8700us, nvme_io_queue: 160ms, wake_up: 13us, resolve_addr: 15us}
  - {hosts: targets, cm_workers: 4, costs: {release_id: 54ms, cm_work: 100us}}
apps:
  - {app: nvmeof-target, hosts: targets, subsystems: 24}
  - {app: nvmeof-host, hosts: h0, to: targets, rate_iops: 2}
faults:
  - {at: 20s, do: restart, hosts: targets, for: 5s}
expect:
  findings.connect-abandoned: 0
  cm.rej.4: 0
  connections.up: 72
