/** The Kafka Connect plugin. The packages below this one are its insides, and no API. */
@NullMarked
package io.rdmakafka.connect;

import org.jspecify.annotations.NullMarked;
