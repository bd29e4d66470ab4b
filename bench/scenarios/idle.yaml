# 1,024 hosts hold their connections and send nothing. Only the subnet manager's sweep, every 10 s, is due.
duration: 1h
fabric: {topology: "fat-tree:16"}
apps:
  - {app: server, hosts: "h[1-63]"}
  - {app: client, hosts: "h[64-1023]", to: "h[1-63]", fanout: 4}
expect:
  connections.up: 3840
  connections.lost: 0
