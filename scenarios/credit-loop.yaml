# Each host of a ring writes to the one two switches on. Under min-hop every cable then waits for the next one's credit,
# and only the head-of-queue lifetime of a second moves anything. With --set sm.routing=updn all is through in 2 ms.
version: 1
duration: 5s
fabric: {topology: "ring:5"}
sm: {routing: minhop}
apps:
  - {app: write-bw, hosts: "h[0-4]", to: "h[2-4],h[0-1]", bytes: 10MB, start: 1ms}
expect:
  apps.write-bw.corrupt: 0
