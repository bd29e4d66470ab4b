# The subnet manager finds, routes and activates 11,664 hosts and 1,620 switches.
duration: 50s
fabric: {topology: "fat-tree:36", start: cold}
sm: {routing: minhop}
expect:
  sm.subnet_up_s: "< 50"
  sm.sweeps: 1
