package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.OrtBindException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("cpu")
class PlacementTest {
  @ParameterizedTest
  @CsvSource({
    "'', '', cpu",
    "'', 3, cuda:3",
    "auto, 3, cuda:3",
    "auto, '', auto",
    "tensorrt, 1, tensorrt:1",
    "cuda, '', cuda",
    "cuda:0, 1, cuda:0",
    "cpu, 1, cpu"
  })
  void theAssignedGpuCompletesTheDevice(String wanted, String gpu, String device) {
    List<String> gpus = gpu.isEmpty() ? List.of() : List.of(gpu);

    assertThat(Placement.of(wanted, gpus, 1, 1).device()).isEqualTo(device);
  }

  @ParameterizedTest
  @CsvSource({"cpu, 1, 16, 1", "cpu, 4, 4, 4", "cpu, 4, 16, 13", "cuda, 4, 16, 4"})
  void tasksAndPoolTogetherHaveOneThreadForEachCore(
      String device, int taskCores, int executorCores, int threads) {
    assertThat(Placement.of(device, List.of(), taskCores, executorCores).threads())
        .isEqualTo(threads);
  }

  @ParameterizedTest
  @CsvSource({
    "local, 1",
    "local[3], 3",
    "'local[3, 2]', 3",
    "local[*], 8",
    "spark://a:1, 8",
    "yarn, 1"
  })
  void anExecutorHasTheCoresThatItsMasterGivesByDefault(String master, int cores) {
    assertThat(Placement.defaultCores(master, 8)).isEqualTo(cores);
  }

  @Test
  void aGpuAddressThatIsNoIndexIsRefused() {
    assertThatThrownBy(() -> Placement.of("", List.of("GPU-5f3a"), 1, 1))
        .isInstanceOf(OrtBindException.class)
        .hasMessageContainingAll("GPU-5f3a", "discovery script");
  }
}
