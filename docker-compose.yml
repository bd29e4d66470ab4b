# A broker and the four services; docs/docker.md has the commands. `./rdmasim up` starts the same as local processes.
name: rdmasim

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile

x-environment: &environment
  JAVA_OPTS: ${JAVA_OPTS:-}
  RDMASIM_CLASSPATH: ${RDMASIM_CLASSPATH:-/work/apps/*}
  RDMASIM_KAFKA_CONFIG: ${RDMASIM_KAFKA_CONFIG:-}

x-service: &service
  build: *build
  restart: unless-stopped
  # Under a strict umask only the checkout's owner can read the mounts. The entry point needs root to become that user.
  user: ${RDMASIM_USER:-0:0}
  entrypoint: [as-owner-of, /work/apps]
  environment:
    <<: *environment
    RDMASIM_KAFKA: ${RDMASIM_KAFKA:-kafka:19092}
    # Inside the container only: the ports are published on 127.0.0.1.
    QUARKUS_HTTP_HOST: 0.0.0.0
    RDMASIM_ALLOW_OPEN: ${RDMASIM_ALLOW_OPEN:-true}
    RDMASIM_ALLOWED_HOSTS: ${RDMASIM_ALLOWED_HOSTS:-}
    RDMASIM_TOKEN: ${RDMASIM_TOKEN:-}
    RDMASIM_SCENARIOS: ${RDMASIM_SCENARIOS:-/work/scenarios}
    RDMASIM_PROGRAM_DIRS: ${RDMASIM_PROGRAM_DIRS:-}
    QUARKUS_HTTP_PORT: "8080"
  # Jars with your own apps, which are read at the start of each run, and the scenarios that the page offers.
  # With SELinux, z lets every container read them.
  volumes: ["./apps:/work/apps:ro,z", "./scenarios:/work/scenarios:ro,z"]
  # Any free port, so that a service can be scaled. `docker compose ps` shows which.
  ports: ["127.0.0.1::8080"]
  depends_on:
    kafka: {condition: service_healthy}
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/q/health/ready"]
    interval: 5s
    timeout: 5s
    retries: 6
    start_period: 60s

services:
  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    environment:
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_NODE_ID: "1"
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # HOST is for programs on this machine, CONTAINERS for the other services.
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka-log:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      # Each check starts a JVM.
      interval: 15s
      timeout: 15s
      retries: 4
      start_period: 60s

  node-service:
    <<: *service
    command: [rdmasim-service, node-service]
    # Every `up` without --scale returns to this number.
    deploy:
      replicas: ${RDMASIM_NODE_SERVICES:-3}

  switch-service:
    <<: *service
    command: [rdmasim-service, switch-service]

  sm-service:
    <<: *service
    command: [rdmasim-service, sm-service]

  scenario-runner:
    <<: *service
    command: [rdmasim, serve]
    ports: ["127.0.0.1:${QUARKUS_HTTP_PORT:-8080}:8080"]

  cli:
    build: *build
    profiles: [cli]
    entrypoint: [rdmasim]
    command: [--help]
    # Root can write to ./runs whoever owns it. RDMASIM_USER=$(id -u):$(id -g) makes the files yours.
    user: ${RDMASIM_USER:-0:0}
    environment:
      <<: *environment
      # Where the checkout's schema lies relative to these mounts, for the first line that init writes. It is not read.
      RDMASIM_SCHEMA: /work/docs/scenario.schema.json
    volumes:
      - ./apps:/work/apps:ro,z
      - ./scenarios:/work/scenarios:ro,z
      - ./runs:/work/runs:z

  prometheus:
    build: {context: deploy/monitoring, target: prometheus}
    profiles: [monitoring]
    environment:
      RDMASIM_TOKEN: ${RDMASIM_TOKEN:-}
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    build: {context: deploy/monitoring, target: grafana}
    profiles: [monitoring]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/rdmasim.json
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [prometheus]

volumes:
  kafka-log:
