# Thirteen workers, with 4.2 cores between them: three Pi 5s, six Pi 4s and four Pi 3s, to scale.
name: frugal-thirteen

services:
  check:
    extends: { file: machines.yaml, service: check }
    environment: { NEEDS_CORES: 6, NEEDS_GB: 20 }
  master:
    extends: { file: machines.yaml, service: master }
    depends_on: &checked
      check: { condition: service_completed_successfully }
    environment: { WORKERS: 13 }
  worker1: { hostname: worker1, extends: { file: machines.yaml, service: pi5 }, depends_on: *checked }
  worker2: { hostname: worker2, extends: { file: machines.yaml, service: pi5 }, depends_on: *checked }
  worker3: { hostname: worker3, extends: { file: machines.yaml, service: pi5 }, depends_on: *checked }
  worker4: { hostname: worker4, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker5: { hostname: worker5, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker6: { hostname: worker6, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker7: { hostname: worker7, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker8: { hostname: worker8, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker9: { hostname: worker9, extends: { file: machines.yaml, service: pi4 }, depends_on: *checked }
  worker10: { hostname: worker10, extends: { file: machines.yaml, service: pi3 }, depends_on: *checked }
  worker11: { hostname: worker11, extends: { file: machines.yaml, service: pi3 }, depends_on: *checked }
  worker12: { hostname: worker12, extends: { file: machines.yaml, service: pi3 }, depends_on: *checked }
  worker13: { hostname: worker13, extends: { file: machines.yaml, service: pi3 }, depends_on: *checked }
