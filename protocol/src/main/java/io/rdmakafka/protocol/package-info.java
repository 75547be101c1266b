/**
 * The frames of docs/protocol.md. That document is the promise; these classes, and the packages
 * below, are no API.
 */
@NullMarked
package io.rdmakafka.protocol;

import org.jspecify.annotations.NullMarked;
