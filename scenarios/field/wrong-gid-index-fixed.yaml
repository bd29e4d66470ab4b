# wrong-gid-index.yaml with its remedy: the index of the routable address.
version: 1
duration: 10s
fabric: {topology: "leaf-spine:leaves=2,spines=1,hosts=1", link_layer: roce}
apps:
  - {app: write-bw, hosts: h1, to: h0, connect: manual, qp: {gid_index: 3, retry_cnt: 6}}
expect:
  wc.RETRY_EXC_ERR: 0
  apps.write-bw.verified_bytes: 2000000
