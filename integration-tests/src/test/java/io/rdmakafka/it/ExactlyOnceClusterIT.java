package io.rdmakafka.it;

class ExactlyOnceClusterIT extends ClusterFaults {
  ExactlyOnceClusterIT() {
    super("worker-exactly-once.properties", "exactly-once.json", true);
  }
}
