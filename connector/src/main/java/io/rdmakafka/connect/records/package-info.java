/** What making records has in common for both kinds of sender. */
@NullMarked
package io.rdmakafka.connect.records;

import org.jspecify.annotations.NullMarked;
