/**
 * What devices put on the wire, and what can be known of their losses. No I/O, threads or clocks.
 */
@NullMarked
package io.rdmakafka.connect.device;

import org.jspecify.annotations.NullMarked;
