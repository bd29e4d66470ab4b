# A training job of 128 ranks on RoCE, and an optic that flaps for three seconds. NCCL's timeout of 20 rides it out.
# To see which others do:
#   rdmasim sweep scenarios/training-flap-roce.yaml --vary apps.train.qp.timeout=16,17,18,20,22 \
#     --metric apps.train.steps,apps.train.step.max_s
# The all-reduce is small, because a run takes time for each packet and a stall does not depend on the size.
version: 1
duration: 1min
fabric: {topology: "rails:machines=16,rails=8", link_layer: roce}
apps:
  - {app: collective, name: train, hosts: all, op: all-reduce, size: 4MiB, steps: 5, compute: 1s}
faults:
  - {at: 1500ms, do: port-down, hosts: h5/mlx5_3, for: 3s}
expect:
  apps.train.steps: 5
  apps.train.errors: 0
  apps.train.corrupt: 0
