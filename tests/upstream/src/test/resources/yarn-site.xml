<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property>
    <name>yarn.resourcemanager.scheduler.class</name>
    <value>frugal.yarn.PacedScheduler</value>
  </property>
  <!-- Each process has a store of its own. -->
  <property>
    <name>yarn.node-attribute.fs-store.root-dir</name>
    <value>file://${hadoop.tmp.dir}/attributes</value>
  </property>
</configuration>
