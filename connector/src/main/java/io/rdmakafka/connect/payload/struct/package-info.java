/** Packed binary records, described by a layout that is written like a C struct. */
@NullMarked
package io.rdmakafka.connect.payload.struct;

import org.jspecify.annotations.NullMarked;
