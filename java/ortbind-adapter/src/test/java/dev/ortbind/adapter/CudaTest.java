package dev.ortbind.adapter;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtSession;
import ai.onnxruntime.providers.OrtCUDAProviderOptions;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What reaches the CUDA runtime, by the simulator's ledger. */
@Tag("cuda-sim")
class CudaTest extends AdapterTest {
  @Test
  void aSessionOnTheSecondGpuRunsThereAndCopiesNothing() throws Throwable {
    IoBindingSession session = own(OrtAdapter.borrow(own(Fixtures.official("linear", "cuda:1"))));
    var binding = own(new OrtIoBinding(session));
    OrtDeviceTensor x = own(own(OrtAdapter.borrow(rows(1, 1))).copy(session.memorySpec()));
    binding.bindInput("x", x);
    long copies = copies();
    long products = count("gemms:1");

    binding.run();
    binding.bindInput("x", own(binding.output("y")));
    binding.run();

    assertThat(session.device()).isEqualTo("cuda:1");
    assertThat(count("gemms:1")).isEqualTo(products + 2);
    assertThat(copies()).isEqualTo(copies);
    assertThat(own(binding.output("y")).toFloatArray()).containsExactly(22, 32);
    assertThat(count("violations")).isZero();
  }

  @Test
  void theWeightsAreNotUploadedAgainAndAnOfficialInputIsUploadedOnceARun() throws Throwable {
    var official = session("linear");
    // The first use of a device may copy a little to set it up.
    OrtAdapter.borrow(official).close();
    long before = count("host_to_device_bytes");

    var binding = own(new OrtIoBinding(own(OrtAdapter.borrow(official))));
    binding.bindInput("x", own(OrtAdapter.borrow(rows(1, 1, 2, 2))));
    binding.run();
    binding.run();

    assertThat(count("host_to_device_bytes") - before).isEqualTo(2 * 16);
    assertThat(binding.transfers().hostToDeviceBytes()).isEqualTo(2 * 16);
  }

  @Test
  void aSessionMadeForCudaGraphsStillReadsWhatIsBound() throws Throwable {
    var cuda = own(new OrtCUDAProviderOptions(0));
    cuda.add("enable_cuda_graph", "1");
    var options = own(new OrtSession.SessionOptions());
    options.addCUDA(cuda);
    var official = own(ENVIRONMENT.createSession(Fixtures.model("linear").toString(), options));
    var binding = own(new OrtIoBinding(own(OrtAdapter.borrow(official))));

    for (int count = 1; count <= 4; count++) {
      float[] x = new float[2 * count];
      x[x.length - 1] = count;
      binding.bindInput("x", own(OrtAdapter.borrow(rows(x))));

      assertThat(run(binding, "y")).hasSize(x.length).endsWith(3 * count, 4 * count);
    }
  }

  private static long copies() throws Throwable {
    return count("host_to_device_copies") + count("device_to_host_copies") + count("peer_copies");
  }

  private static long count(String name) throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      Path library = Path.of(Fixtures.variable("ORTBIND_CUDA_SIM"));
      MethodHandle count =
          Linker.nativeLinker()
              .downcallHandle(
                  SymbolLookup.libraryLookup(library, arena).find("cuda_sim_count").orElseThrow(),
                  FunctionDescriptor.of(JAVA_LONG, ADDRESS));
      return (long)
          count.invokeExact(
              arena
                  .allocate(name.length() + 1L)
                  .copyFrom(MemorySegment.ofArray(name.getBytes(US_ASCII))));
    }
  }
}
