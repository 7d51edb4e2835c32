<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>frugal.yarn.FrugalScheduler</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle,frugal</value></property>
  <property><name>yarn.nodemanager.aux-services.frugal.class</name><value>frugal.yarn.NodeAgent</value></property>
  <property><name>yarn.resourcemanager.hostname</name><value>master</value></property>
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>250</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>
  <property><name>yarn.node-attribute.fs-store.root-dir</name><value>file:///data/yarn/attributes</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>${env.HOSTNAME}</value></property>
  <property><name>yarn.nodemanager.resource.memory-mb</name><value>${env.OFFER_MB:-1024}</value></property>
  <property><name>yarn.nodemanager.local-dirs</name><value>/data/yarn/local</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>/data/yarn/logs</value></property>
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>99</value></property>
  <!-- A JVM maps far more than it uses. -->
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <property><name>yarn.application.classpath</name><value>/opt/hadoop/conf,/opt/hadoop/lib/*</value></property>
</configuration>
