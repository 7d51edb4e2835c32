<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://master:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>/data</value></property>
  <!-- Daemons start together, so each should find the others as soon as they listen. -->
  <property><name>ipc.client.connect.retry.interval</name><value>250</value></property>
</configuration>
