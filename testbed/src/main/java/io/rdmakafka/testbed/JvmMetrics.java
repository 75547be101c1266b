package io.rdmakafka.testbed;

import static java.lang.management.ManagementFactory.getPlatformMXBean;
import static java.lang.management.ManagementFactory.getPlatformMXBeans;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A worker's heap and threads, over JMX. */
public final class JvmMetrics implements AutoCloseable {
  private final JMXConnector connector;
  private final MemoryMXBean memory;
  private final List<MemoryPoolMXBean> pools;
  private final ThreadMXBean threads;

  @SuppressWarnings("BanJNDI") // The other end is our own worker, on loopback.
  JvmMetrics(int port) throws IOException {
    connector =
        JMXConnectorFactory.connect(
            new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"));
    memory = getPlatformMXBean(connector.getMBeanServerConnection(), MemoryMXBean.class);
    pools = getPlatformMXBeans(connector.getMBeanServerConnection(), MemoryPoolMXBean.class);
    threads = getPlatformMXBean(connector.getMBeanServerConnection(), ThreadMXBean.class);
  }

  static List<String> jvmFlags(String address, int port) {
    String jmx = "-Dcom.sun.management.jmxremote.";
    return List.of(
        jmx + "host=" + address,
        jmx + "port=" + port,
        jmx + "rmi.port=" + port,
        jmx + "authenticate=false",
        jmx + "ssl=false",
        "-Djava.rmi.server.hostname=127.0.0.1",
        // A full collection then frees all that it can, and the heap in use is the live heap.
        "-XX:MarkSweepDeadRatio=0");
  }

  /**
   * Collects garbage, and returns the bytes that were left then. The heap in use a moment later
   * would also count the megabytes that each running thread reserves at a time.
   */
  public long liveHeap() {
    memory.gc();
    return pools.stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  public List<String> threadNames() {
    return allThreads().stream().map(ThreadInfo::getThreadName).toList();
  }

  /** The processor time so far of the live threads whose names match. */
  public long cpuNanos(String nameRegex) {
    return Arrays.stream(threads.getThreadCpuTime(threadIds(nameRegex))).sum();
  }

  public long allocatedBytes(long[] threadIds) {
    return Arrays.stream(threads.getThreadAllocatedBytes(threadIds)).sum();
  }

  /** By Connect's own count, for the connector's first task. */
  public long recordsPolled(String name) throws IOException {
    String bean = "kafka.connect:type=source-task-metrics,connector=" + name + ",task=0";
    try {
      Object total =
          connector
              .getMBeanServerConnection()
              .getAttribute(new ObjectName(bean), "source-record-poll-total");
      return ((Number) total).longValue();
    } catch (JMException e) {
      throw new IOException("The worker has no metrics for " + name + ".", e);
    }
  }

  /** One of the connector's metrics that belong to the whole worker. */
  public long ofWorker(String attribute) throws IOException {
    return sumOf("type=worker-metrics,*", attribute);
  }

  /** One of the connector's metrics, summed over its tasks. */
  public long ofTasks(String name, String attribute) throws IOException {
    return sumOf("type=task-metrics,connector=" + name + ",*", attribute);
  }

  private long sumOf(String beans, String attribute) throws IOException {
    try {
      MBeanServerConnection server = connector.getMBeanServerConnection();
      long sum = 0;
      for (ObjectName bean : server.queryNames(new ObjectName("io.rdmakafka:" + beans), null)) {
        sum += ((Number) server.getAttribute(bean, attribute)).longValue();
      }
      return sum;
    } catch (JMException e) {
      throw new IOException("The worker has no metric " + attribute + ".", e);
    }
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }

  public long[] threadIds(String nameRegex) {
    return allThreads().stream()
        .filter(thread -> thread.getThreadName().matches(nameRegex))
        .mapToLong(ThreadInfo::getThreadId)
        .toArray();
  }

  private List<ThreadInfo> allThreads() {
    return Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
        .filter(Objects::nonNull)
        .toList();
  }
}
