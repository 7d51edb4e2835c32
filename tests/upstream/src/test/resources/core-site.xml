<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- As in Hadoop's own build, whose file is not in the jar. The tests' hosts have no addresses. -->
  <property>
    <name>hadoop.security.token.service.use_ip</name>
    <value>false</value>
  </property>
</configuration>
