# Five equal workers, with the 1.5 cores of compose.yaml between them. The project has the same
# name, so changing between the two keeps what is in HDFS.
name: frugal

services:
  check:
    extends: { file: machines.yaml, service: check }
    environment: { NEEDS_CORES: 2, NEEDS_GB: 7 }
  master:
    extends: { file: machines.yaml, service: master }
    depends_on: &checked
      check: { condition: service_completed_successfully }
    environment: { WORKERS: 5 }
  worker1: { hostname: worker1, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker2: { hostname: worker2, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker3: { hostname: worker3, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker4: { hostname: worker4, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker5: { hostname: worker5, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
