# `docker compose run --build --rm bench` compares Frugal with stock Hadoop.
# `docker compose up --build --detach --wait` starts the cluster alone. See docs/cluster.md.
name: frugal

include: [docker/compose.yaml]

services:
  bench:
    extends: { file: docker/machines.yaml, service: built }
    profiles: [bench]
    entrypoint: [bench]
    command: [run, --plan, quick]
    working_dir: /project
    networks: [bench] # It joins the network of whichever cluster it measures.
    environment: [FRUGAL_OVERCOMMIT, FRUGAL_PORT]
    volumes:
      # It starts the cluster's containers, and changes their CPU quotas.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - ./docker:/project/docker:ro
      - ./bench-results:/project/bench-results

networks:
  bench: { internal: true }
