package dev.ortbind.spring;

import java.util.Objects;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The models that tools/dev/suites/frameworks.py provides. */
@Timeout(300)
abstract class SpringTest {
  final ApplicationContextRunner application =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(OrtAutoConfiguration.class));

  static String folder(String name) {
    return Objects.requireNonNull(
        System.getenv("ORTBIND_TEST_" + name), "use ./dev test frameworks");
  }
}
