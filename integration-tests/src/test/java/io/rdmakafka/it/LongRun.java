package io.rdmakafka.it;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A slow test whose ground a quicker one mostly covers. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfSystemProperty(named = "long", matches = "true", disabledReason = LongRun.REASON)
@interface LongRun {
  String REASON = "scripts/test --long runs this.";
}
