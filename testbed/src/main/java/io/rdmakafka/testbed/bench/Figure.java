package io.rdmakafka.testbed.bench;

/** One thing that is measured, for us and for a baseline. */
record Figure(String name, String unit, String baseline, Target target) {}
