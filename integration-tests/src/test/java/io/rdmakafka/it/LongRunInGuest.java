package io.rdmakafka.it;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIf;

/** A test that always runs on fabric, and whose repeat on Soft-RoCE is a {@link LongRun}. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(value = "runsInFull", disabledReason = LongRun.REASON)
@interface LongRunInGuest {}
