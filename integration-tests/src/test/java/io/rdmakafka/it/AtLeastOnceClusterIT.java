package io.rdmakafka.it;

@LongRun
class AtLeastOnceClusterIT extends ClusterFaults {
  AtLeastOnceClusterIT() {
    super("worker-distributed.properties", "streams.json", false);
  }
}
