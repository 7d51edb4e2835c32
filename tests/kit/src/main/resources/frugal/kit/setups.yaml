# What the benchmark compares. docs/cluster.md describes each key.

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

  # With the job hook. docs/tuning.md has the tunings.
  tuned-cold:
    like: frugal
    about: Frugal with its agent and the job hook, on the job's first run
    job-settings: tuned-cold
    job: { mapreduce.framework.name: frugal }
  tuned:
    like: tuned-cold
    about: Frugal with its agent and the job hook, the job seen once and the archives built
    job-settings: tuned
    warm: true
  tuned-no-buffers:
    like: tuned
    about: Tuned, with buffers off
    job-settings: no-buffers
    job: { mapreduce.frugal.disable: buffers }
  tuned-no-splits:
    like: tuned
    about: Tuned, with splits off
    job-settings: no-splits
    job: { mapreduce.frugal.disable: splits }
  tuned-no-unequal:
    like: tuned
    about: Tuned, with unequal off
    job-settings: no-unequal
    job: { mapreduce.frugal.disable: unequal }
  tuned-no-prefetch:
    like: tuned
    about: Tuned, with prefetch off
    job: { mapreduce.frugal.disable: prefetch }
  tuned-no-slow-start:
    like: tuned
    about: Tuned, with slow-start off
    job-settings: no-slow-start
    job: { mapreduce.frugal.disable: slow-start }
  tuned-no-collector:
    like: tuned
    about: Tuned, with collector off
    job-settings: no-collector
    job: { mapreduce.frugal.disable: collector }
  tuned-no-compiler:
    like: tuned
    about: Tuned, with compiler off
    job-settings: no-compiler
    job: { mapreduce.frugal.disable: compiler }
  tuned-no-archive:
    like: tuned
    about: Tuned, with archive off
    job-settings: no-archive
    job: { mapreduce.frugal.disable: archive }
  tuned-no-heartbeat:
    like: tuned
    about: Tuned, with heartbeat off
    job-settings: no-heartbeat
    job: { mapreduce.frugal.disable: heartbeat }
  tuned-no-history:
    like: tuned
    about: Tuned, with history off
    job-settings: no-history
    job: { mapreduce.frugal.disable: history }

  # Best native, given what the hook chooses on the five workers at scale 1. A stock scheduler cannot
  # place unequal splits, so it gets as many equal ones. The agent is there for its class archive.
  native-tuned-terasort:
    like: fair-fast
    about: Best native with Frugal's job settings for Terasort
    candidate: false
    agent: true
    warm: true
    job-settings: tuned
    job:
      yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms: 250
      yarn.app.mapreduce.am.admin-command-opts: -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dfrugal.archive=true
      mapreduce.map.java.opts: -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dfrugal.archive=true
      mapreduce.reduce.java.opts: -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dfrugal.archive=true
      mapreduce.input.fileinputformat.split.minsize: 52000000
      mapreduce.reduce.input.buffer.percent: 0.5
  native-tuned-wordcount:
    like: native-tuned-terasort
    about: Best native with Frugal's job settings for wordcount
    job:
      mapreduce.job.reduce.slowstart.completedmaps: 0.7
      mapreduce.map.java.opts: >-
        -Dfrugal.archive=true -XX:Tier4InvocationThreshold=150000 -XX:Tier4MinInvocationThreshold=18000
        -XX:Tier4CompileThreshold=450000 -XX:Tier4BackEdgeThreshold=1200000
      mapreduce.input.fileinputformat.split.minsize: 40200000
      mapreduce.reduce.input.buffer.percent: 0.0
      mapreduce.task.io.sort.mb: 46

  # For wordcount-remote. The link moves a block in the time that the fastest worker maps it.
  remote:
    like: tuned
    about: Frugal with the job hook on slow links, warm
    link-mbit: 100
  remote-no-prefetch:
    like: remote
    about: The same, with prefetch off
    job: { mapreduce.frugal.disable: prefetch }
  remote-native:
    like: native-tuned-wordcount
    about: Best native on slow links, with Frugal's job settings and as many splits
    link-mbit: 100
    job: { mapreduce.input.fileinputformat.split.minsize: 87000000 }
  remote-native-12:
    like: remote-native
    about: The same with 12 splits, one for each container that fits
    job: { mapreduce.input.fileinputformat.split.minsize: 43500000 }
  remote-native-32:
    like: remote-native
    about: The same with a split for each block
    job: { mapreduce.input.fileinputformat.split.minsize: 1 }

  # Energy. docs/benchmarks.md has the method. Spark's jobs take their tags from the same key.
  odroid-native:
    like: capacity
    about: Best native for equal workers, on the Odroid's curve
    candidate: false
    board: odroid-hc2
  odroid-first:
    like: tuned-cold
    about: Frugal on the Odroid's curve, not paced, on the job's first run
    board: odroid-hc2
    job: { mapreduce.job.tags: frugal.pace=no }
  odroid-unpaced:
    like: odroid-first
    about: The same, warm
    warm: true
  odroid-deadline:
    like: odroid-unpaced
    about: With a deadline of 1.3 times the run before
    deadline: 1.3
  odroid-no-slack:
    like: odroid-unpaced
    about: With no tag, so that only early nodes are slowed
    job: { mapreduce.job.tags: "" }
  odroid-slack:
    like: odroid-unpaced
    about: With a slack of 15%
    job: { mapreduce.job.tags: frugal.slack=15% }
  odroid-plugin:
    like: odroid-slack
    about: With that slack and the Spark plugin
    job: { spark.plugins: frugal.spark.FrugalPlugin }
  odroid-tight:
    like: odroid-first
    about: On the job's first run, with a slack of 2%
    job: { mapreduce.job.tags: frugal.slack=2% }
  odroid-tight-plugin:
    like: odroid-tight
    about: With that slack and the Spark plugin
    job: { spark.plugins: frugal.spark.FrugalPlugin }
  odroid-tight-no-dag:
    like: odroid-tight-plugin
    about: With that slack and the plugin, but no weights for stages
    yarn: { yarn.scheduler.frugal.disable: dag }
  xeon-unpaced:
    like: odroid-unpaced
    about: Frugal on the Xeon's curve, not paced
    board: xeon-e5-2630
  xeon-deadline:
    like: odroid-deadline
    about: On the Xeon's curve, with a deadline of 1.3 times the run before
    board: xeon-e5-2630

  shipped:
    about: Capacity as shipped, for a cluster on which no size is set
    scheduler: org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler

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
  tuning:
    - { setups: [worst-native, best-native, tuned-cold, tuned, native-tuned-terasort], jobs: [terasort], rounds: 3 }
    - { setups: [worst-native, best-native, tuned-cold, tuned, native-tuned-wordcount], jobs: [wordcount], rounds: 3 }
    - { setups: [frugal, tuned-cold], scale: 10 }
  tuning-shares:
    - setups:
        [tuned, tuned-no-buffers, tuned-no-splits, tuned-no-unequal, tuned-no-slow-start,
         tuned-no-collector, tuned-no-compiler, tuned-no-archive, tuned-no-heartbeat, tuned-no-history]
  prefetch:
    - setups: [remote, remote-no-prefetch, remote-native, remote-native-12, remote-native-32]
      jobs: [wordcount-remote]
      scale: 2.6
      rounds: 3
    - { setups: [tuned, tuned-no-prefetch], rounds: 3 }
  unsized:
    - { setups: [tuned-cold, shipped], cluster: unsized }
  energy:
    - setups: [odroid-unpaced, odroid-deadline, odroid-no-slack, odroid-native]
      jobs: [wordcount]
      cluster: equal
      scale: 2
    - { setups: [odroid-unpaced, odroid-deadline], jobs: [wordcount], cluster: equal, scale: 4 }
    - { setups: [odroid-first, odroid-deadline, odroid-native], jobs: [spark], cluster: equal }
    - setups: [odroid-first, odroid-slack, odroid-plugin, odroid-tight, odroid-tight-plugin, odroid-tight-no-dag]
      jobs: [spark-skewed]
      cluster: equal
      scale: 0.25
    - { setups: [xeon-unpaced, xeon-deadline], jobs: [wordcount], cluster: equal }
