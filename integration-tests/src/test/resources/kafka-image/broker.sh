#!/bin/bash
set -e
cat >/tmp/broker.properties <<SETTINGS
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://:9092,CONTROLLER://localhost:9093
advertised.listeners=PLAINTEXT://127.0.0.1:${PUBLISHED_PORT:?}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@localhost:9093
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
SETTINGS
java=(java -Xmx512m -XX:TieredStopAtLevel=1 -cp '/opt/kafka/libs/*')
"${java[@]}" kafka.tools.StorageTool format --ignore-formatted -t AAAAAAAAAAAAAAAAAAAAAg -c /tmp/broker.properties
exec "${java[@]}" kafka.Kafka /tmp/broker.properties
