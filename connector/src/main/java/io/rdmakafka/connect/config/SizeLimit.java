package io.rdmakafka.connect.config;

/** The most bytes in a stream's record, and the setting that makes it so. */
public record SizeLimit(int bytes, String cause) {}
