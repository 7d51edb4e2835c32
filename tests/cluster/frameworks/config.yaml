# Flink: one small JobManager and TaskManager, on loopback. A job that loses either one fails.
jobmanager.memory.process.size: 768m
taskmanager.memory.process.size: 1024m
taskmanager.memory.managed.size: 0m
restart-strategy.type: none
yarn.application-attempts: 1
jobmanager.bind-host: localhost
taskmanager.bind-host: localhost
rest.bind-address: localhost
env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED
