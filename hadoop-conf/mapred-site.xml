<?xml version="1.0" encoding="UTF-8"?>
<!--
  Tuning MapReduce jobs is optional. To turn it on, put frugal-yarn.jar on the class path of each
  machine that submits jobs, and copy this property into its mapred-site.xml. See docs/tuning.md.

  A client that is given this setting but not the jar cannot submit.
-->
<configuration>
  <property>
    <name>mapreduce.framework.name</name>
    <value>frugal</value>
  </property>
</configuration>
