/** The settings: what they are, what they mean, and which conflict. */
@NullMarked
package io.rdmakafka.connect.config;

import org.jspecify.annotations.NullMarked;
