# 256 real rping clients ride out a restart of their real server.
version: 1
duration: 3s
fabric: {topology: "fat-tree:12", timing: coarse}
apps:
  - {app: program, name: server, hosts: h1, command: rping -s -P}
  - app: program
    name: client
    hosts: "h[2-257]"
    # The server of rping keeps only one pending connection, so the clients come 1 ms apart. A client that its server
    # disconnects exits with status 0, so the script looks for the last ping.
    command: [sh, -c, 'sleep {index}e-3; rping -c -a h1 -C 40 -v -V >pings && grep -q ping-39: pings']
    start: 100ms
    respawn: 500ms
faults:
  - {at: 500ms, do: restart, hosts: h1, for: 200ms}
expect:
  apps.client.failed: 256
  apps.client.succeeded: 256
