/** Runs the transport and real streams on a card, between two ends on one host or two. */
@NullMarked
package io.rdmakafka.cli.selftest;

import org.jspecify.annotations.NullMarked;
