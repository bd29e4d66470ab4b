# On RoCE, two hosts on different leaves use their link-local GIDs, and sends fail with status 12.
# The reports give that cause only as probable.
# After NVIDIA/nccl#769 and #426.
version: 1
duration: 10s
fabric: {topology: "leaf-spine:leaves=2,spines=1,hosts=1", link_layer: roce}
apps:
  - {app: write-bw, hosts: h1, to: h0, connect: manual, qp: {gid_index: 0, retry_cnt: 6}}
expect:
  wc.RETRY_EXC_ERR: 1
  apps.write-bw.verified_bytes: 0
