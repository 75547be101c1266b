# A Connect worker with the plugin and the command. Build it from the root of the checkout, after
# `mvn package`. See docs/deployment.md.
ARG KAFKA_IMAGE=apache/kafka:4.4.0
# Apache's image is Alpine, and the plugin needs glibc.
ARG BASE_IMAGE=debian:trixie-slim

FROM ${KAFKA_IMAGE} AS kafka

FROM ${BASE_IMAGE}
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    default-jre-headless ibverbs-providers libfabric1 librdmacm1 unzip \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --create-home --uid 1000 kafka \
  && install --directory --owner kafka --mode 700 /var/lib/kafka-connect-rdma
COPY --from=kafka /opt/kafka /opt/kafka
COPY connector/target/kafka-connect-rdma-*.zip /tmp/plugin.zip
RUN unzip -q /tmp/plugin.zip -d /opt/kafka/plugins && rm /tmp/plugin.zip
COPY cli/target/rdma-kafka cli/target/rdma-kafka.jar /usr/local/bin/
COPY config/worker-distributed.properties /etc/kafka/worker.properties
USER 1000
ENV LOG_DIR=/home/kafka/logs
# The journal of plain messages. Give the volume a name, so that the next container has it too.
ENV RDMA_KAFKA_JOURNAL_DIR=/var/lib/kafka-connect-rdma
VOLUME /var/lib/kafka-connect-rdma
CMD ["/opt/kafka/bin/connect-distributed.sh", "/etc/kafka/worker.properties"]
