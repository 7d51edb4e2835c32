# The kinds of machine that the clusters are made of.
#
# CPU quotas are in the ratio of the boards' all-core 7-zip scores, and links are the boards' own.
# A worker's memory limit is what it offers to YARN, plus 1 GB for its two daemons.
services:
  image:
    image: frugal-cluster
    pull_policy: never
    init: true

  built:
    extends: image
    build: &build { context: .., dockerfile: docker/Dockerfile }

  machine:
    extends: image
    labels: [frugal.machine]
    healthcheck:
      test: [CMD, machine, healthy]
      # Under a slow board's quota the daemons take minutes to start.
      start_period: 10m
      interval: 30s

  master:
    extends: machine
    hostname: master
    build: *build
    ports: ["127.0.0.1:${FRUGAL_PORT:-8088}:8088"]

  # Ends at once, and lets the others start only if Docker has room for them.
  check:
    extends: image
    command: [machine, check]
    environment: [FRUGAL_OVERCOMMIT]

  worker:
    extends: machine
    cap_add: [NET_ADMIN] # for tc

  server:
    extends: worker
    cpus: 1.2
    mem_limit: 5120m
    environment: { OFFER_MB: 4096, LINK_MBIT: 940 }

  pi5:
    extends: worker
    cpus: 0.6
    mem_limit: 4096m
    environment: { OFFER_MB: 3072, LINK_MBIT: 940 }

  pi4:
    extends: worker
    cpus: 0.3
    mem_limit: 2560m
    environment: { OFFER_MB: 1536, LINK_MBIT: 940 }

  pi3:
    extends: worker
    cpus: 0.15
    mem_limit: 1536m
    environment: { OFFER_MB: 512, LINK_MBIT: 100 }
