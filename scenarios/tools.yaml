# The tools that people check a new fabric with. They print what their namesakes print.
# Add --set fabric.link_layer=roce for the same on RoCE.
version: 1
duration: 5s
fabric:
  topology: leaf-spine:leaves=2,spines=2,hosts=6
apps:
  - {app: rping, hosts: h1, to: h7, start: 10ms, count: 3}
  - {app: rc-pingpong, hosts: h2, to: h8, start: 10ms, iters: 10}
  - {app: ud-pingpong, hosts: h3, to: h9, start: 10ms, iters: 10}
  - {app: send-bw, hosts: h4, to: h10, start: 10ms, iters: 20}
  - {app: read-bw, hosts: h5, to: h11, start: 10ms, iters: 20}
expect:
  apps.rping.ops: 3
  apps.rc-pingpong.ops: 10
  apps.ud-pingpong.ops: 10
  apps.send-bw.verified_bytes: 1310720
  apps.read-bw.verified_bytes: 1310720
