/** Turns a payload's bytes into Connect data. Nothing here knows how they arrived. */
@NullMarked
package io.rdmakafka.connect.payload;

import org.jspecify.annotations.NullMarked;
