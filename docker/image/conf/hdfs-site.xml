<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>dfs.blocksize</name><value>16m</value></property>
  <property><name>dfs.replication</name><value>2</value></property>
  <!-- Jobs of any user may come without an operator making them a home. -->
  <property><name>dfs.permissions.enabled</name><value>false</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <property><name>dfs.datanode.hostname</name><value>${env.HOSTNAME}</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
</configuration>
