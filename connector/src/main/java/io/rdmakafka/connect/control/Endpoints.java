package io.rdmakafka.connect.control;

import java.util.List;

/**
 * A task's endpoints, as the control port sees them. Any thread may call, and may be kept waiting.
 */
public interface Endpoints {
  List<EndpointStatus> list() throws RefusalException, InterruptedException;

  EndpointStatus show(String name) throws RefusalException, InterruptedException;

  EndpointStatus connect(String name, PeerRequest request)
      throws RefusalException, InterruptedException;

  /** Replaces the queue pair. What the old one has received is kept. */
  EndpointStatus reset(String name) throws RefusalException, InterruptedException;
}
