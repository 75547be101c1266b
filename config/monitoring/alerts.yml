# Prometheus alerts, on the names that jmx-exporter.yml gives.
groups:
  - name: kafka-connect-rdma
    rules:
      # This one covers every connector of the workers that are scraped.
      - alert: RdmaTaskFailed
        expr: kafka_connect_task_status{status="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Task {{ $labels.connector }}/{{ $labels.task }} has failed. The first line of its status says why.
      # A distributed worker stops its tasks when Kafka stays away. A stop on purpose looks the same.
      - alert: RdmaTaskGone
        expr: >-
          max by (connector, task) (max_over_time(rdma_kafka_connections[1h]))
          unless on (connector, task) rdma_kafka_connections
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Task {{ $labels.connector }}/{{ $labels.task }} runs on no worker. Check the brokers and the workers.
      # A restart leaves a journal unclaimed for a moment, and a move may for some minutes.
      - alert: RdmaJournalUnclaimed
        expr: rdma_kafka_journal_messages_unclaimed + rdma_kafka_journal_files_damaged > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Worker {{ $labels.instance }} has messages on disk that no task is taking. Run rdma-kafka journal list there.
      - alert: RdmaPayloadsSetAside
        expr: rdma_kafka_journal_payloads_set_aside > 0
        labels: {severity: warning}
        annotations:
          summary: Worker {{ $labels.instance }} has set aside payloads that could not become records. Run rdma-kafka journal list there.
      - alert: RdmaMessagesLost
        expr: increase(rdma_kafka_messages_lost_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Worker {{ $labels.instance }} lost messages that had arrived. Its log says why.
      - alert: RdmaTaskStalled
        expr: >-
          rdma_kafka_stalled_ms > 120000
          unless on (connector, task) kafka_connect_task_status{status="paused"}
        labels: {severity: critical}
        annotations:
          summary: Kafka has confirmed nothing of task {{ $labels.connector }}/{{ $labels.task }} for two minutes. Check the brokers.
      - alert: RdmaBackPressure
        expr: >-
          rate(rdma_kafka_out_of_buffers_ms_total[5m]) > 500
          unless on (connector, task) kafka_connect_task_status{status="paused"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Senders of task {{ $labels.connector }}/{{ $labels.task }} wait for buffers most of the time. See the dashboard.
      - alert: RdmaRecordsNotWritten
        expr: >-
          increase(rdma_kafka_bad_payloads_total[10m])
          + increase(rdma_kafka_records_refused_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Task {{ $labels.connector }}/{{ $labels.task }} got records that it could not take. The worker's log says why.
      - alert: RdmaSendersDropped
        expr: >-
          increase(rdma_kafka_connections_dropped_oversized_total[10m])
          + increase(rdma_kafka_connections_dropped_silent_total[10m])
          + increase(rdma_kafka_connections_dropped_payload_total[10m])
          + increase(rdma_kafka_connections_dropped_fenced_total[10m])
          + increase(rdma_kafka_connections_dropped_protocol_total[10m])
          + increase(rdma_kafka_connections_dropped_broken_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Task {{ $labels.connector }}/{{ $labels.task }} dropped a sender. Search the worker's log for Dropped sender.
      - alert: RdmaSendersRefused
        expr: >-
          increase(rdma_kafka_connections_refused_denied_total[10m])
          + increase(rdma_kafka_connections_refused_full_total[10m])
          + increase(rdma_kafka_connections_refused_handshake_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Task {{ $labels.connector }}/{{ $labels.task }} refused a sender. Search the worker's log for Refused sender.
      - alert: RdmaDeviceEvent
        expr: increase(rdma_kafka_device_notices_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The device of task {{ $labels.connector }}/{{ $labels.task }} reported an event, such as a port going down.
      - alert: RdmaEndpointNotReady
        expr: rdma_kafka_endpoints_waiting + rdma_kafka_endpoints_failed > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An endpoint of task {{ $labels.connector }}/{{ $labels.task }} takes no data. See rdma-kafka endpoint show.
      - alert: RdmaDeviceDataLost
        expr: >-
          increase(rdma_kafka_sequence_missing_total[10m])
          + increase(rdma_kafka_sequence_restarts_total[10m])
          + increase(rdma_kafka_endpoint_dropped_no_room_total[10m])
          + increase(rdma_kafka_endpoint_dropped_lapped_total[10m])
          + increase(rdma_kafka_endpoint_dropped_checksum_total[10m])
          + increase(rdma_kafka_endpoint_dropped_incomplete_total[10m])
          + increase(rdma_kafka_endpoint_dropped_slot_total[10m])
          + increase(rdma_kafka_endpoint_dropped_length_total[10m])
          + increase(rdma_kafka_endpoint_dropped_oversized_total[10m])
          + increase(rdma_kafka_endpoint_reads_cut_off_total[10m])
          + increase(rdma_kafka_endpoint_dropped_malformed_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Task {{ $labels.connector }}/{{ $labels.task }} lost messages of a device, or their count. Search the worker's log for Endpoint.
