# Stands in for Apache's image: Kafka's jars in the same place, and a broker on port 9092.
ARG JAVA_IMAGE
FROM ${JAVA_IMAGE}
COPY libs /opt/kafka/libs
COPY connect-distributed.sh broker.sh /opt/kafka/bin/
RUN chmod 755 /opt/kafka/bin/*
CMD ["/opt/kafka/bin/broker.sh"]
