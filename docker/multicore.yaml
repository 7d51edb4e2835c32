# A worker of more than one core beside a Pi 4 and a Pi 3, with 1.65 cores between them. Its JVMs
# see two processors, so they compile and collect beside their work, as on a server.
name: frugal-multicore

services:
  check:
    extends: { file: machines.yaml, service: check }
    environment: { NEEDS_CORES: 2, NEEDS_GB: 7 }
  master:
    extends: { file: machines.yaml, service: master }
    depends_on: &checked
      check: { condition: service_completed_successfully }
    environment: { WORKERS: 3 }
  worker1: { hostname: worker1, extends: { file: machines.yaml, service: server }, depends_on: *checked }
  worker2: { hostname: worker2, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker3: { hostname: worker3, extends: { file: machines.yaml, service: pi3 }, depends_on: *checked }
