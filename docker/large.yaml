# The five workers of compose.yaml, with Hadoop's default 128 MB blocks and 1 GB containers, and
# twice the memory to hold them.
name: frugal-large

x-site: &site >-
  dfs.blocksize=128m mapreduce.map.memory.mb=1024 mapreduce.reduce.memory.mb=1024
  yarn.app.mapreduce.am.resource.mb=1024 yarn.app.mapreduce.am.command-opts=-Xmx800m
  tez.am.resource.memory.mb=1024 tez.task.resource.memory.mb=1024

x-checked: &checked
  check: { condition: service_completed_successfully }

x-pi5: &pi5
  extends: { file: machines.yaml, service: pi5 }
  depends_on: *checked
  mem_limit: 7g
  environment: { OFFER_MB: 6144, SITE: *site }

x-pi4: &pi4
  extends: { file: machines.yaml, service: pi4 }
  depends_on: *checked
  mem_limit: 4g
  environment: { OFFER_MB: 3072, SITE: *site }

x-pi3: &pi3
  extends: { file: machines.yaml, service: pi3 }
  depends_on: *checked
  mem_limit: 2g
  environment: { OFFER_MB: 1024, SITE: *site }

services:
  check:
    extends: { file: machines.yaml, service: check }
    environment: { NEEDS_CORES: 2, NEEDS_GB: 15 }
  master:
    extends: { file: machines.yaml, service: master }
    depends_on: *checked
    environment: { WORKERS: 5, SITE: *site }
  worker1: { <<: *pi5, hostname: worker1 }
  worker2: { <<: *pi4, hostname: worker2 }
  worker3: { <<: *pi4, hostname: worker3 }
  worker4: { <<: *pi3, hostname: worker4 }
  worker5: { <<: *pi3, hostname: worker5 }
