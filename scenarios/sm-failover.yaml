# The master subnet manager's host loses power. Connections that stand go on, as switches keep their tables. New ones
# get ROUTE_ERROR until the standby has missed four polls. When the better manager is back it is handed the subnet.
version: 1
duration: 120s
fabric: {topology: "fat-tree:4", timing: coarse}
sm: {hosts: "h0,h15", routing: updn}
apps:
  - {app: server, hosts: "h[1-2]"}
  - {app: client, name: early, hosts: "h[3-8]", to: "h[1-2]", start: 1s, heartbeat: 1s, qp: {timeout: 14}}
  - {app: client, name: late, hosts: "h[9-14]", to: "h[1-2]", start: 20s}
faults:
  - {at: 15s, do: crash, hosts: master-sm, for: 60s}
expect:
  connections.up: 24
  connections.lost: 0
  connections.failed: "> 0"
  sm.failover_s: ["> 30", "< 45"]
  sm.handovers: 1
  sm.masters: 1
