<?xml version="1.0" encoding="UTF-8"?>
<!--
  One Hadoop release, as jars. This is no module of the build: the launcher runs it once for each
  release, so that Maven resolves each class path on its own.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>frugal</groupId>
  <artifactId>hadoop-release</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <release>3.4.2</release>
    <examples>${release}</examples>
    <into>${project.basedir}/target</into>
  </properties>

  <!-- The versions of other libraries that this release was built with. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.apache.hadoop</groupId>
        <artifactId>hadoop-project</artifactId>
        <version>${release}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-server-resourcemanager</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-server-nodemanager</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-server-timelineservice</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-client-app</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-client-shuffle</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-client-jobclient</artifactId>
    </dependency>
  </dependencies>

  <build>
    <directory>${into}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <!-- HDFS's daemons need their web pages, which only its tests jar has. -->
          <execution>
            <id>pages</id>
            <phase>validate</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifact>org.apache.hadoop:hadoop-hdfs:${release}:jar:tests</artifact>
              <includes>webapps/**</includes>
              <outputDirectory>${into}/pages</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>examples</id>
            <phase>validate</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifact>org.apache.hadoop:hadoop-mapreduce-examples:${examples}</artifact>
              <stripVersion>true</stripVersion>
              <outputDirectory>${into}</outputDirectory>
            </configuration>
          </execution>
          <!-- The tests run it on this release only. -->
          <execution>
            <id>shell</id>
            <phase>validate</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifact>org.apache.hadoop:hadoop-yarn-applications-distributedshell:3.4.2</artifact>
              <stripVersion>true</stripVersion>
              <outputDirectory>${into}</outputDirectory>
            </configuration>
          </execution>
          <!-- Last, because the launcher takes this file as the sign of a complete fetch. -->
          <execution>
            <id>class-path</id>
            <phase>validate</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${into}/class-path</outputFile>
              <outputEncoding>UTF-8</outputEncoding>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
