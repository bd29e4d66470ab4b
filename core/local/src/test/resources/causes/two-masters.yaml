# After linux-rdma/opensm commit 841096f3.
duration: 150s
fabric: {topology: "leaf-spine:leaves=2,spines=1,hosts=3"}
sm: {hosts: "h0,h3"}
apps:
  - {app: server, hosts: h1}
  - {app: client, hosts: h4, to: h1, start: 75s, reconnect: {attempts: 3}}
faults:
  - {at: 5s, do: split, switches: leaf1, for: 60s}
  - {at: 64s, do: drop, hosts: "h0,h3", packets: smp}
