duration: 20s
fabric: {topology: "leaf-spine:leaves=2,spines=1,hosts=2", timing: coarse}
apps:
  - {app: nvmeof-target, hosts: h2}
  - {app: nvmeof-host, hosts: h3, to: h2, rate_iops: 1}
faults:
  - {at: 5s, do: switch-down, switches: leaf1, for: 10s}
