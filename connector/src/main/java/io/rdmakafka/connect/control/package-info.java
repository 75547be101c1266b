/** The HTTP interface by which devices' endpoints are shown, connected and reset. */
@NullMarked
package io.rdmakafka.connect.control;

import org.jspecify.annotations.NullMarked;
