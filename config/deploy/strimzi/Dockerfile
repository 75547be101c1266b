# Strimzi's Kafka image with rdma-core, the plugin and the command. Build it from the root of the
# checkout, after `mvn package`. See docs/deployment.md.
# The Kafka image of your Strimzi release.
ARG STRIMZI_IMAGE
FROM ${STRIMZI_IMAGE}
USER root
RUN microdnf install --assumeyes libibverbs librdmacm unzip && microdnf clean all
COPY connector/target/kafka-connect-rdma-*.zip /tmp/plugin.zip
RUN mkdir -p /opt/kafka/plugins && unzip -q /tmp/plugin.zip -d /opt/kafka/plugins && rm /tmp/plugin.zip
COPY cli/target/rdma-kafka cli/target/rdma-kafka.jar /usr/local/bin/
USER 1001
