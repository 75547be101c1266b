package io.rdmakafka.it;

class AtLeastOnceClusterIT extends ClusterFaults {
  AtLeastOnceClusterIT() {
    super("worker-distributed.properties", "streams.json", false);
  }
}
