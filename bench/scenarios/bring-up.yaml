# The subnet manager finds, routes and activates 11,664 hosts and 1,620 switches.
duration: 9s
fabric: {topology: "fat-tree:36", start: cold}
sm: {routing: minhop}
expect:
  sm.subnet_up_s: "< 9"
  sm.sweeps: 1
