# 256 real rping clients ride out a restart of their real server.
version: 1
duration: 12s
fabric: {topology: "fat-tree:12", timing: coarse}
apps:
  - {app: program, name: server, hosts: h1, command: rping -s -P}
  - app: program
    name: client
    hosts: "h[2-257]"
    # The server of rping keeps only one pending connection, so the clients come 4 ms apart.
    command: [sh, -c, 'sleep $(({index} * 4))e-3; exec rping -c -a h1 -C 100 -V']
    start: 100ms
    respawn: 500ms
faults:
  - {at: 1500ms, do: restart, hosts: h1, for: 200ms}
expect:
  apps.client.succeeded: 256
