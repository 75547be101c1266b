/** Runs a real broker and real workers, on this host or in the Soft-RoCE guest. No API. */
@NullMarked
package io.rdmakafka.testbed;

import org.jspecify.annotations.NullMarked;
