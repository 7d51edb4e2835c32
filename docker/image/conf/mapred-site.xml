<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>${yarn.application.classpath}</value></property>
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>512</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx400m</value></property>
  <property><name>mapreduce.map.memory.mb</name><value>512</value></property>
  <property><name>mapreduce.reduce.memory.mb</name><value>512</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>2</value></property>
  <!-- There is no history server. A client looks for none if this is empty; an AM needs a host name. -->
  <property><name>mapreduce.jobhistory.address</name><value>${env.NM_HOST:-}</value></property>
</configuration>
