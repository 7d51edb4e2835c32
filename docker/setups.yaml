# What the benchmark compares. docs/cluster.md describes each key.

setups:
  worst-native:
    about: Capacity as shipped, 1024 MB on every node
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler
    offer-mb: 1024

  # The search for best native. Every candidate has its nodes sized one by one.
  capacity:
    about: Capacity, AM share 0.5, slow start 1.0
    candidate: true
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler
    yarn: { yarn.scheduler.capacity.maximum-am-resource-percent: 0.5 }
    job: { mapreduce.job.reduce.slowstart.completedmaps: 1.0 }
  capacity-fast:
    like: capacity
    about: Capacity, AM share 0.5, slow start 1.0, without the slowest nodes
    without-slowest: true
  capacity-fast-early:
    like: capacity-fast
    about: Capacity, AM share 0.5, slow start 0.7, without the slowest nodes
    job: { mapreduce.job.reduce.slowstart.completedmaps: 0.7 }
  capacity-fast-eager:
    like: capacity-fast
    about: Capacity, AM share 1.0, no locality delay, slow start 1.0, without the slowest nodes
    yarn:
      yarn.scheduler.capacity.maximum-am-resource-percent: 1.0
      yarn.scheduler.capacity.node-locality-delay: 0
  fair:
    about: Fair with assignmultiple, slow start 1.0
    candidate: true
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler
    yarn:
      yarn.scheduler.fair.assignmultiple: true
      # Fair would round every request up to 1024 MB, and refuse the user root a queue.
      yarn.scheduler.increment-allocation-mb: 256
      yarn.scheduler.fair.user-as-default-queue: false
    job: { mapreduce.job.reduce.slowstart.completedmaps: 1.0 }
  fair-fast:
    like: fair
    about: Fair with assignmultiple, slow start 1.0, without the slowest nodes
    without-slowest: true
  fair-fast-early:
    like: fair-fast
    about: Fair with assignmultiple, slow start 0.7, without the slowest nodes
    job: { mapreduce.job.reduce.slowstart.completedmaps: 0.7 }
  fifo:
    about: FIFO, slow start 1.0
    candidate: true
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler
    job: { mapreduce.job.reduce.slowstart.completedmaps: 1.0 }
  fifo-fast:
    like: fifo
    about: FIFO, slow start 1.0, without the slowest nodes
    without-slowest: true

  frugal:
    about: Frugal with its agent, the job's settings untouched
    scheduler: frugal.yarn.FrugalScheduler
    agent: true
    yarn: { yarn.scheduler.frugal.container-log: /tmp/containers.jsonl }
  frugal-no-agent:
    like: frugal
    about: Frugal without the agent
    agent: false
    yarn: { yarn.scheduler.frugal.disable: agent }
  frugal-no-index:
    like: frugal
    about: Frugal without the Frugality Index
    yarn: { yarn.scheduler.frugal.disable: index }
  frugal-no-gate:
    like: frugal
    about: Frugal without the reducer gate
    yarn: { yarn.scheduler.frugal.disable: gate }
  frugal-slowed:
    like: frugal-no-agent
    about: Frugal without the agent, one job after the fastest worker was cut to a quarter
    lead-in: { cut-after-seconds: 40, fastest-keeps: 0.25 }

# What `best-native` stands for in a results folder that has no runs of any candidate.
best-native:
  five: { terasort: fair-fast, wordcount: fair-fast-early }
  equal: { terasort: capacity, wordcount: capacity }
  thirteen: { terasort: fair-fast, wordcount: fair-fast }

plans:
  quick:
    - { setups: [worst-native, best-native, frugal], scale: 0.5 }
  search:
    - { setups: [candidates] }
  full:
    - { setups: [worst-native, best-native, frugal], rounds: 3 }
    - { setups: [frugal-no-agent, frugal-no-index, frugal-no-gate, frugal-slowed] }
    - { setups: [best-native, frugal], rounds: 3, cluster: equal }
