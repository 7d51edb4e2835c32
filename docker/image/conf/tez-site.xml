<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Every machine has Tez's jars. -->
  <property><name>tez.ignore.lib.uris</name><value>true</value></property>
  <property><name>tez.use.cluster.hadoop-libs</name><value>true</value></property>
  <property><name>tez.cluster.additional.classpath.prefix</name><value>/opt/tez/*</value></property>
  <property><name>tez.am.tez-ui.webservice.enable</name><value>false</value></property>
  <property><name>tez.am.resource.memory.mb</name><value>512</value></property>
  <property><name>tez.task.resource.memory.mb</name><value>512</value></property>
  <!-- Its default options are Java 8's. -->
  <property><name>tez.am.launch.cmd-opts</name><value>-XX:+UseParallelGC</value></property>
  <property><name>tez.task.launch.cmd-opts</name><value>-XX:+UseParallelGC</value></property>
</configuration>
