# What the benchmark compares, on every kind of cluster. CONTRIBUTING.md describes each key.

setups:
  capacity:
    about: Capacity as shipped
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler
  fair:
    about: Fair as shipped
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler
  fifo:
    about: FIFO as shipped
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler
  default-stock:
    like: capacity
    about: Capacity as shipped, 1024 MB on every node
    nodes: { offer-mb: 1024 }
  capacity-tuned:
    like: capacity
    about: Capacity with fair order, AM share 0.5, no locality delay or limit on assignments, slow start 1.0
    locality-delay: -1
    yarn:
      yarn.scheduler.capacity.root.default.ordering-policy: fair
      yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
      yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments: 1000
    job: { mapreduce.job.reduce.slowstart.completedmaps: 1.0 }
  fair-tuned:
    like: fair
    about: Fair with assignmultiple, vcores to spare, slow start 1.0
    nodes: { vcores-per-core: 4 }
    yarn: { yarn.scheduler.fair.assignmultiple: true }
    job: { mapreduce.job.reduce.slowstart.completedmaps: 1.0 }
  as-configured:
    about: The cluster's own settings

  frugal:
    about: Frugal with its agent, the job's settings untouched
    scheduler: frugal.yarn.FrugalScheduler
    nodes: { agent: true }
  frugal-no-agent:
    like: frugal
    about: Frugal without the agent
    nodes: { agent: false }
    yarn: { yarn.scheduler.frugal.disable: agent }
  frugal-slowed:
    like: frugal-no-agent
    about: Frugal without the agent, one job after the fastest worker was cut to a quarter
    lead-in: { cut-after-seconds: 40, fastest-keeps: 0.25 }
  tuned-cold:
    like: frugal
    about: Frugal with its agent and the job hook, on the job's first run
    job: { mapreduce.framework.name: frugal }
    job-settings: [hook]
  tuned:
    like: tuned-cold
    about: Frugal with its agent and the job hook, the job seen once and the archives built
    warm: true
    job-settings: [warm]

# Any of these may follow a set-up's name, as in capacity:delay=1:without-slowest. $ is its value.
knobs:
  class: { scheduler: $ }
  offer: { nodes: { offer-mb: $ } }
  without-slowest: { nodes: { without-slowest: true } }
  link: { nodes: { link-mbit: $ } }
  vcores: { nodes: { vcores-per-core: $ } }
  slots:
    nodes: { slots: $ }
    yarn: { yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator }
  delay: { locality-delay: $ }
  batch:
    yarn:
      yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments: $
      yarn.scheduler.fair.dynamic.max.assign: false
      yarn.scheduler.fair.max.assign: $
  off-switch: { yarn: { yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments: $ } }
  async:
    yarn:
      yarn.scheduler.capacity.schedule-asynchronously.enable: true
      yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms: 1
  am-share: { yarn: { yarn.scheduler.capacity.maximum-am-resource-percent: $ } }
  policy: { fair-policy: $ }
  weighted: { fair-policy: fair, queue-by-weight: true }
  slow-start: { job: { mapreduce.job.reduce.slowstart.completedmaps: $ } }
  # The agent is there only for its class archive, which an operator could build by hand.
  chosen: { choices-of: tuned, warm: true, nodes: { agent: true }, job-settings: [hook, warm] }
  split-mb:
    job: { mapreduce.input.fileinputformat.split.minsize: $000000, mapreduce.input.fileinputformat.split.maxsize: $000000 }
    job-settings: [split-$]
  sort-mb: { job: { mapreduce.task.io.sort.mb: $ }, job-settings: [sort-$] }
  reducers: { job: { mapreduce.job.reduces: $ }, job-settings: [reducers-$] }
  compress:
    job: { mapreduce.map.output.compress: true, mapreduce.map.output.compress.codec: org.apache.hadoop.io.compress.SnappyCodec }
    job-settings: [compress]
  disable: { yarn: { yarn.scheduler.frugal.disable: $ } }
  skip: { job: { mapreduce.frugal.disable: $ }, job-settings: [no-$] }
  board: { board: $ }
  deadline: { deadline: $ }
  unpaced: { job: { mapreduce.job.tags: frugal.pace=no } }
  slack: { job: { mapreduce.job.tags: frugal.slack=$% } }
  plugin: { job: { spark.plugins: frugal.spark.FrugalPlugin } }

# From each starting point, a search tries each list of knobs in turn, and keeps the one that helps most.
searches:
  best-stock:
    capacity-tuned: [[without-slowest], [slow-start=0.7, slow-start=0.05], [delay=1, delay=40], [am-share=1.0]]
    fair-tuned: [[without-slowest], [slow-start=0.7, slow-start=0.05], [delay=1], [batch=1, batch=-1]]
    fifo:slow-start=1.0: [[without-slowest], [slow-start=0.7]]
  hand-tuned-stock:
    best-stock:chosen:
      [[split-mb=32, split-mb=64, split-mb=128, split-mb=256], [reducers=2, reducers=3, reducers=6, reducers=12],
       [sort-mb=32, sort-mb=200], [slow-start=1.0, slow-start=0.7, slow-start=0.05], [compress]]

# What a search's name stands for in a results folder that has no result of that search.
found:
  best-stock:
    any: fair-tuned:without-slowest
    five wordcount: fair-tuned:without-slowest:slow-start=0.7
    five wordcount-remote: fair-tuned:without-slowest:slow-start=0.7
    equal: capacity:am-share=0.5:slow-start=1.0
    replay: fair-tuned
  hand-tuned-stock:
    any: best-stock:chosen

boards:
  # Power at the wall and the 7-zip score, from the sbc-bench project.
  odroid-hc2:
    idle-watts: 3.89
    steps:
      - { mhz: 500, speed: 3093, watts: 5.51 }
      - { mhz: 600, speed: 3660, watts: 5.715 }
      - { mhz: 700, speed: 4221, watts: 5.825 }
      - { mhz: 800, speed: 4765, watts: 6.14 }
      - { mhz: 900, speed: 5247, watts: 6.345 }
      - { mhz: 1000, speed: 5768, watts: 6.755 }
      - { mhz: 1100, speed: 6223, watts: 7.23 }
      - { mhz: 1200, speed: 6729, watts: 7.62 }
      - { mhz: 1300, speed: 7142, watts: 8.04 }
      - { mhz: 1400, speed: 7498, watts: 8.495 }
      - { mhz: 1500, speed: 7777, watts: 8.96 }
      - { mhz: 1600, speed: 8033, watts: 9.575 }
      - { mhz: 1700, speed: 8204, watts: 10.265 }
      - { mhz: 1800, speed: 8376, watts: 10.87 }
      - { mhz: 1900, speed: 8690, watts: 12.125 }
      - { mhz: 2000, speed: 8828, watts: 13.195 }
  # Mean power and runs of NAS EP in 1,000 s, from the Batsim project. 2301 is the turbo.
  xeon-e5-2630:
    idle-watts: 95
    steps:
      - { mhz: 1200, speed: 15.95, watts: 125.88 }
      - { mhz: 1500, speed: 20.79, watts: 135.37 }
      - { mhz: 1700, speed: 22.94, watts: 142.95 }
      - { mhz: 1900, speed: 25.71, watts: 151.3 }
      - { mhz: 2100, speed: 28.57, watts: 160.47 }
      - { mhz: 2300, speed: 31.55, watts: 171.02 }
      - { mhz: 2301, speed: 35.46, watts: 190.74 }

plans:
  quick:
    - { setups: [best-stock, tuned-cold, tuned, frugal], scale: 0.5 }
  full:
    - { setups: [default-stock, best-stock, frugal], rounds: 3 }
    - { setups: [frugal-no-agent, frugal:disable=index, frugal:disable=gate, frugal-slowed] }
    - { setups: [best-stock, frugal], rounds: 3, cluster: equal }
  tuning:
    - { setups: [default-stock, best-stock, tuned-cold, tuned, hand-tuned-stock], rounds: 3 }
    - { setups: [frugal, tuned-cold], scale: 10 }
  tuning-shares:
    - setups:
        [tuned, tuned:skip=buffers, tuned:skip=splits, tuned:skip=unequal, tuned:skip=slow-start, tuned:skip=collector,
         tuned:skip=compiler, tuned:skip=archive, tuned:skip=heartbeat, tuned:skip=history]
  prefetch:
    - setups:
        [tuned, tuned:link=100, tuned:link=100:skip=prefetch, hand-tuned-stock:link=100,
         hand-tuned-stock:link=100:split-mb=44, hand-tuned-stock:link=100:split-mb=17]
      jobs: [wordcount-remote]
      scale: 2.6
      rounds: 3
    - { setups: [tuned, tuned:skip=prefetch], rounds: 3 }
  large:
    - { cluster: large, setups: [best-stock, tuned-cold, tuned, frugal], jobs: [terasort], scale: 9 }
    - { cluster: large, setups: [best-stock, tuned-cold, tuned, frugal], jobs: [wordcount], scale: 11 }
  multicore:
    - { cluster: multicore, setups: [default-stock, best-stock, tuned-cold, tuned, frugal] }
  workloads:
    - setups: [default-stock, best-stock, tuned-cold]
      jobs:
        [streaming, chain, two-users, tez-wordcount, tez-join, spark-tpch-client, spark-tpch-cluster,
         spark-sort-client, spark-sort-cluster, pyspark-client, pyspark-cluster]
  unsized:
    - { setups: [tuned-cold, capacity], cluster: unsized }
  energy:
    - setups: [tuned:board=odroid-hc2:unpaced, tuned:board=odroid-hc2:unpaced:deadline=1.3, tuned:board=odroid-hc2, best-stock:board=odroid-hc2]
      jobs: [wordcount]
      cluster: equal
      scale: 2
    - { setups: [tuned:board=odroid-hc2:unpaced, tuned:board=odroid-hc2:unpaced:deadline=1.3], jobs: [wordcount], cluster: equal, scale: 4 }
    - setups: [tuned-cold:board=odroid-hc2:unpaced, tuned:board=odroid-hc2:unpaced:deadline=1.3, best-stock:board=odroid-hc2]
      jobs: [spark]
      cluster: equal
    - setups:
        [tuned-cold:board=odroid-hc2:unpaced, tuned:board=odroid-hc2:slack=15, tuned:board=odroid-hc2:slack=15:plugin,
         tuned-cold:board=odroid-hc2:slack=2, tuned-cold:board=odroid-hc2:slack=2:plugin, tuned-cold:board=odroid-hc2:slack=2:plugin:disable=dag]
      jobs: [spark-skewed]
      cluster: equal
      scale: 0.25
    - { setups: [tuned:board=xeon-e5-2630:unpaced, tuned:board=xeon-e5-2630:unpaced:deadline=1.3], jobs: [wordcount], cluster: equal }
  memory:
    - { cluster: local, setups: [capacity, frugal], jobs: [wordcount], scale: 0.3, with: { nodes: 13, node-mb: 512 } }
  throughput:
    - setups:
        [frugal, capacity, capacity:off-switch=1000:batch=-1:delay=-1, capacity:async:delay=-1, fair, fair-tuned:batch=4, fifo]
      cluster: replay
      jobs: [rate]
      rounds: 3
  crowded:
    - { cluster: replay, setups: [frugal, capacity, capacity:async:delay=-1, fair, fair-tuned], jobs: [crowded] }
  # The standard replay. --jobs names the trace.
  replay:
    - { cluster: replay, setups: [frugal, capacity, capacity-tuned, fair-tuned, fifo], with: { from: 1, jobs: 500, load: 0.8, weights: "1,2,4" } }
    - { cluster: replay, setups: [frugal, capacity, capacity-tuned, fair-tuned, fifo], with: { from: 2001, jobs: 500, load: 0.8, weights: "1,2,4" } }
    - { cluster: replay, setups: [frugal, capacity, capacity-tuned, fair-tuned, fifo], with: { from: 4001, jobs: 500, load: 0.8, weights: "1,2,4" } }
