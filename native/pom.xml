<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmakafka</groupId>
    <artifactId>rdma-kafka-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>rdma-transport</artifactId>
  <description>Reliable messaging over RDMA verbs or libfabric. Knows no Kafka.</description>

  <dependencies>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>configure-c</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <arguments>
                <argument>-S${project.basedir}</argument>
                <argument>-B${project.build.directory}/cmake</argument>
                <argument>-DCMAKE_BUILD_TYPE=Release</argument>
                <argument>-DRKT_JAVA_HOME=${java.home}</argument>
                <argument>-DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${project.build.outputDirectory}/io/rdmakafka/transport/linux-${os.arch}</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>compile-c</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cmake</executable>
              <arguments>
                <argument>--build</argument>
                <argument>${project.build.directory}/cmake</argument>
                <argument>--parallel</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>test-in-guest</id>
            <phase>integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${skipITs}</skip>
              <executable>${root.dir}/scripts/guest</executable>
              <classpathScope>test</classpathScope>
              <arguments>
                <argument>${java.home}/bin/java</argument>
                <argument>-XX:TieredStopAtLevel=1</argument>
                <argument>-XX:CompileThresholdScaling=10</argument>
                <argument>-XX:+UseSerialGC</argument>
                <argument>-XX:+UnlockDiagnosticVMOptions</argument>
                <argument>-XX:-BytecodeVerificationRemote</argument>
                <argument>-Djunit.jupiter.execution.timeout.default=3m</argument>
                <!-- By name, so that VerbsTest, which ends by bouncing the link, comes last. -->
                <argument>-Djunit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>org.junit.platform.console.ConsoleLauncher</argument>
                <argument>execute</argument>
                <argument>--select-package=io.rdmakafka.transport</argument>
                <argument>--include-tag=guest</argument>
                <argument>--fail-if-no-tests</argument>
                <argument>--disable-banner</argument>
                <argument>--disable-ansi-colors</argument>
                <argument>--details-theme=ascii</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
