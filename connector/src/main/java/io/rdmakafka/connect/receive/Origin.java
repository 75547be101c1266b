package io.rdmakafka.connect.receive;

/** Who sent a delivery: the IP address, and the same with the connection's port. */
public record Origin(String ip, String ipAndPort) {}
