/**
 * Avro. Apache Avro parses and resolves the schemas and reads the primitives. Values go straight to
 * Connect data, so that limits hold while they grow, and no schema property can name a class.
 */
@NullMarked
package io.rdmakafka.connect.payload.avro;

import org.jspecify.annotations.NullMarked;
