<?xml version="1.0" encoding="UTF-8"?>
<!--
  To turn Frugal on, put frugal-yarn.jar on each ResourceManager's class path (share/hadoop/yarn/lib
  in an Apache release), copy this property into its yarn-site.xml, and restart it.
  That restart ends every running job unless the ResourceManager runs with recovery on.

  Nothing else is required. Frugal takes its queues from your capacity-scheduler.xml.
-->
<configuration>
  <property>
    <name>yarn.resourcemanager.scheduler.class</name>
    <value>frugal.yarn.FrugalScheduler</value>
  </property>
</configuration>
