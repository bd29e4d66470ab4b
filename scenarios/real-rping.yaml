# The real rping, from Debian's rdmacm-utils, finds its server restarting and tries again. It needs --allow-programs.
version: 1
duration: 1s
fabric:
  topology: star:3
apps:
  - {app: program, name: server, hosts: h1, command: rping -s -P}
  - app: program
    name: client
    hosts: h2
    command: rping -c -a h1 -C 3 -S 32 -v -V
    start: 100ms
    respawn: 500ms            # after it fails, as a service manager would
faults:
  - {at: 50ms, do: restart, hosts: h1, for: 200ms}
expect:
  apps.client.failed: 1
  apps.client.succeeded: 1
