duration: 10s
fabric: {topology: "star:3", start: cold}
apps:
  - {app: rping, hosts: h2, to: h1, start: 2s, reconnect: {attempts: 0}}
faults:
  - {at: 0s, do: sm-restart, hosts: h0, for: 20s}
