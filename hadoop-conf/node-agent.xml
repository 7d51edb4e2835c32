<?xml version="1.0" encoding="UTF-8"?>
<!--
  The node agent is optional. To turn it on, put frugal-yarn.jar on a NodeManager's class path, copy
  these properties into its yarn-site.xml, and restart it. See docs/install.md.

  Add frugal to the list of services that you already have. A NodeManager that is given these
  settings but not the jar will not start.
-->
<configuration>
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>mapreduce_shuffle,frugal</value>
  </property>
  <property>
    <name>yarn.nodemanager.aux-services.frugal.class</name>
    <value>frugal.yarn.NodeAgent</value>
  </property>
</configuration>
