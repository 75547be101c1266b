<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmakafka</groupId>
    <artifactId>rdma-kafka-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>rdma-kafka-sender</artifactId>
  <description>The Java library that sends streams. Needs none of Kafka's jars.</description>

  <dependencies>
    <dependency>
      <groupId>io.rdmakafka</groupId>
      <artifactId>rdma-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rdmakafka</groupId>
      <artifactId>rdma-kafka-protocol</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- ScriptedNetwork. A build with -Dmaven.test.skip makes no test jar, so must not ask for one. -->
    <profile>
      <id>scripted-network</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.rdmakafka</groupId>
          <artifactId>rdma-transport</artifactId>
          <type>test-jar</type>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
