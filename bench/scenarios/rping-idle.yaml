# An hour in which 256 real programs wait as rping servers, and one sleeps before it pings the last of them.
version: 1
duration: 1h
fabric: {topology: "fat-tree:12"}
apps:
  - {app: program, name: server, hosts: "h[2-257]", command: rping -s -P}
  - {app: program, name: client, hosts: h1, command: [sh, -c, 'sleep 3599; exec rping -c -a h257 -C 1 -V']}
expect:
  apps.server.running: 256
  apps.client.succeeded: 1
