package dev.ortbind.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Marks tests that no device changes, so that they run for the cpu target only. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfEnvironmentVariable(named = "ORTBIND_TEST_TARGET", matches = "cpu")
public @interface OnCpu {}
