# Lets the containers run real programs. It is added to docker-compose.yml, as docs/docker.md shows.

x-build: &build
  args:
    PACKAGES: ${PACKAGES:-ibverbs-providers ibverbs-utils rdmacm-utils perftest}

x-programs: &programs
  build: *build
  security_opt: ["seccomp=deploy/programs-seccomp.json"]
  # It reaps the processes that a killed program leaves behind.
  init: true

x-service: &service
  <<: *programs
  environment:
    RDMASIM_PROGRAM_DIRS: ${RDMASIM_PROGRAM_DIRS:-/usr/bin:/work/apps:/work/scenarios}

services:
  node-service: *service
  # It holds the hosts of the subnet managers, which may run programs too.
  sm-service: *service
  cli: *programs
