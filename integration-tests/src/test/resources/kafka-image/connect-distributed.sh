#!/bin/bash
# Like Kafka's own, it needs a folder for logs that its user may write.
set -e
mkdir -p "${LOG_DIR:-/opt/kafka/logs}"
touch "${LOG_DIR:-/opt/kafka/logs}/connect.log"
exec java -Xmx1g -XX:TieredStopAtLevel=1 -cp '/opt/kafka/libs/*' \
  org.apache.kafka.connect.cli.ConnectDistributed "$@"
