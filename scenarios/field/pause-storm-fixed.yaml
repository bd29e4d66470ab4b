# pause-storm.yaml with its remedy: the spine's watchdog gives up on the stuck port, so only the flow through it is lost.
version: 1
duration: 1s
fabric:
  topology: leaf-spine:leaves=3,spines=1,hosts=2
  link_layer: roce
  lossless_priorities: [3, 4]
  pfc_watchdog: 200ms
apps:
  - {app: write-bw, name: through, hosts: h2, to: h0, bytes: 20MB, start: 1ms, qp: {traffic_class: 106}}
  - {app: write-bw, name: victim, hosts: h3, to: h4, bytes: 20MB, start: 1ms, qp: {traffic_class: 106}}
faults:
  - {at: 2ms, do: pause-storm, links: "leaf0:3"}
expect:
  apps.through.unfinished: 1
  apps.victim.verified_bytes: 20000000
  pfc.watchdog_fired: 1
