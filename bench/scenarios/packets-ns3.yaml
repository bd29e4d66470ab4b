# The work of ../ns3/permutation.cc: each of 1,024 hosts writes 489 full packets to one other.
duration: 1s
fabric: {topology: "fat-tree:16", timing: {host: 1us, switch: 1us}, rate: 100Gbps, mtu: 4096}
sm: {query_time: 0s}
apps:
  - {app: write-bw, hosts: all, pattern: permutation, bytes: 2002944}
expect:
  apps.write-bw.verified_bytes: 2051014656
