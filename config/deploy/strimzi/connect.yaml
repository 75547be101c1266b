# Two workers and one connector. Replace the image and the brokers. See docs/deployment.md.
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: rdma
  annotations:
    strimzi.io/use-connector-resources: "true"
spec:
  image: kafka-connect-rdma-strimzi:0.1.0
  replicas: 2
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: connect-rdma
  configStorageTopic: connect-rdma-configs
  offsetStorageTopic: connect-rdma-offsets
  statusStorageTopic: connect-rdma-status
  config:
    config.storage.replication.factor: -1
    offset.storage.replication.factor: -1
    status.storage.replication.factor: -1
    # How long a dead worker's tasks wait for it before they move.
    scheduled.rebalance.max.delay.ms: 60000
    # Connect's default producer is several times slower. See docs/sizing.md.
    producer.acks: all
    producer.enable.idempotence: true
    producer.max.in.flight.requests.per.connection: 5
    producer.batch.size: 524288
    producer.send.buffer.bytes: -1
    producer.linger.ms: 5
  jvmOptions:
    -Xmx: 1g
  resources:
    # The pools lie outside the heap, and count towards this limit.
    limits:
      memory: 2Gi
      rdma/shared: 1
  template:
    pod:
      metadata:
        annotations:
          k8s.v1.cni.cncf.io/networks: rdma
      securityContext:
        fsGroup: 1001
      volumes:
        - name: journal
          persistentVolumeClaim:
            claimName: rdma-journal
    connectContainer:
      volumeMounts:
        - name: journal
          mountPath: /mnt/journal
      env:
        # A folder below the mount, which belongs to root.
        - name: RDMA_KAFKA_JOURNAL_DIR
          value: /mnt/journal/rdma
---
# The journal of plain messages outlives the pods. All workers mount the one claim, so its storage
# class must allow that, and must support file locks and memory maps.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rdma-journal
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: rdma
  labels:
    strimzi.io/cluster: rdma
spec:
  class: io.rdmakafka.connect.RdmaSourceConnector
  tasksMax: 2
  # A task fails when its device goes away.
  autoRestart:
    enabled: true
  config:
    topic: rdma
    rdma.transport: verbs
    # Multus's name for the pod's second interface.
    rdma.listen.address: net1
    rdma.listen.port: 7471
    key.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    header.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    producer.override.interceptor.classes: io.rdmakafka.connect.producer.RdmaProducerInterceptor
    producer.override.acks: all
    producer.override.enable.idempotence: true
    producer.override.max.in.flight.requests.per.connection: 5
    producer.override.batch.size: 524288
    producer.override.send.buffer.bytes: -1
    producer.override.linger.ms: 0
