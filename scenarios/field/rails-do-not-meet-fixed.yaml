# rails-do-not-meet.yaml with its remedy: a spine joins the rails, since NCCL does not promise to keep to one.
version: 1
duration: 2min
fabric: {topology: "rails:machines=2,rails=2,spines=1", link_layer: roce}
apps:
  - {app: collective, name: probe, hosts: all, size: 1MiB, steps: 1, cross_nic: true, qp: {timeout: 22, gid_index: 3}}
expect:
  apps.probe.steps: 1
  apps.probe.errors: 0
