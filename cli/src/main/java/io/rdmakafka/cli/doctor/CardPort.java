package io.rdmakafka.cli.doctor;

import java.util.Map;
import java.util.Set;

/**
 * One port of a card, as the kernel shows it.
 *
 * @param driver empty for Soft-RoCE and the like
 * @param nodeType such as CA or RNIC
 * @param nodeGuid as in 0c42:a103:00c6:cf52
 * @param state such as ACTIVE, INIT or DOWN
 * @param link InfiniBand, Ethernet or iWARP
 * @param gidTypes such as "RoCE v2"
 * @param interfaceMtus by the name of each network interface that the port carries
 * @param file the card's file in /dev/infiniband, or empty if the kernel offers none
 */
record CardPort(
    String card,
    int number,
    String driver,
    String nodeType,
    String nodeGuid,
    String state,
    String link,
    String rate,
    Set<String> gidTypes,
    Map<String, Integer> interfaceMtus,
    String file) {
  static final String INFINIBAND = "InfiniBand";
  static final String ETHERNET = "Ethernet";

  static final String IWARP = "iWARP";

  boolean isIwarp() {
    return link.equals(IWARP);
  }

  /** False for EFA and usNIC, which are neither InfiniBand, RoCE nor iWARP. */
  boolean hasConnectionManager() {
    return !nodeType.equals("unspecified") && !nodeType.startsWith("usNIC");
  }

  /** librdmacm reads a GUID of 0 as "no device", and so never finds this card. */
  boolean lacksGuid() {
    return nodeGuid.equals("0000:0000:0000:0000");
  }

  String nameAndDriver() {
    return card + (driver.isEmpty() ? " (in software)" : " (driver " + driver + ")");
  }

  String name() {
    return card + "/" + number;
  }
}
