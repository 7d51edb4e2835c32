# Workers of 1, 2, 4 and 8 GB, on which no size is set: not a node's, a task's or a master's.
name: frugal-unsized

x-worker: &worker
  extends: { file: machines.yaml, service: worker }
  depends_on: &checked
    check: { condition: service_completed_successfully }
  environment: { UNSIZED: 1, LINK_MBIT: 940 }

services:
  check:
    extends: { file: machines.yaml, service: check }
    environment: { NEEDS_CORES: 2, NEEDS_GB: 16 }
  master:
    extends: { file: machines.yaml, service: master }
    depends_on: *checked
    environment: { WORKERS: 4, UNSIZED: 1 }
  worker1: { <<: *worker, hostname: worker1, cpus: 0.6, mem_limit: 8g }
  worker2: { <<: *worker, hostname: worker2, cpus: 0.3, mem_limit: 4g }
  worker3: { <<: *worker, hostname: worker3, cpus: 0.3, mem_limit: 2g }
  worker4: { <<: *worker, hostname: worker4, cpus: 0.3, mem_limit: 1g }
