# An NVMe-oF target has slow storage behind a shared receive queue. A buffer returns only when its I/O ends,
# so keep-alives time out, and the connects that follow get no buffer either.
# After spdk/spdk#2180.
version: 1
duration: 300s
fabric: {topology: "star:10"}
apps:
  - {app: nvmeof-target, hosts: h1, io_time: 20s, srq_depth: 64}
  - {app: nvmeof-host, hosts: "h[2-9]", to: h1, iodepth: 64, rate_iops: 0, reconnect: {delay: 2s, jitter: 0.5}}
expect:
  connections.lost: "> 0"
  connections.failed: "> 0"
