<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmakafka</groupId>
    <artifactId>rdma-kafka-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>rdma-kafka-protocol</artifactId>
  <description>The stream protocol's frames and state machines. No I/O, threads or clocks.</description>

  <!-- The sender brings this along. It has no public package, and so no Javadoc. -->
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
