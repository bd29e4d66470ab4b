# After ydb-platform/nbs#6940.
duration: 20s
fabric: {topology: "star:3", link_layer: roce}
machines: [{device: hca}]
apps:
  - {app: server, hosts: h1, accept_time: 360ms}
  - {app: client, hosts: h2, to: h1, connections: 4, connect_timeout: 500ms, reconnect: {delay: 10ms}}
