package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.openWithKernels;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ValueKindsTest {
  private static OrtRunResult run(String model, Map<String, ? extends OrtBindValue> inputs) {
    return own(openWithKernels(model).runWithBinding(inputs, List.of()));
  }

  @Test
  void stringsRunAndKeepTheirShape() {
    var x = own(OrtDeviceTensor.of(new String[] {"", "小"}, 2, 1));
    OrtDeviceTensor y = run("exclaim", Map.of("x", x)).get("y");
    assertThat(y.toStringArray()).containsExactly("!", "小!");
    assertThat(y.shape()).containsExactly(2, 1);
  }

  @Test
  void aSequenceCopiesItsItems() {
    OrtDeviceTensor first = rows(1, 2);
    OrtSequence items = own(OrtSequence.of(List.of(first)));
    first.copyFrom(new float[2]);
    OrtRunResult result = run("sequence_append", Map.of("items", items, "item", hostRows(3, 4)));
    var longer = (OrtSequence) result.value("longer");
    assertThat(longer.size()).isEqualTo(2);
    assertThat(own(longer.tensor(0)).toFloatArray()).containsExactly(1, 2);
    assertThat(own(longer.tensor(1)).toFloatArray()).containsExactly(3, 4);
    assertRefused(INVALID_ARGUMENT, () -> longer.get(2));
    assertRefused(TYPE_MISMATCH, () -> result.get("longer"), "'longer'", "sequence");
    assertThat(longer.size()).isEqualTo(2);
  }

  @Test
  void anEmptySequenceHasAType() {
    var inputs = Map.of("items", own(OrtSequence.empty(FLOAT32)), "item", hostRows(3, 4));
    assertThat(run("sequence_append", inputs).get("length").toLongArray()).containsExactly(0);
  }

  @Test
  void aClassifiersScoresBecomeJavaMaps() {
    var inputs = Map.of("x", hostRows(1, 2, 3, 4));
    var named = (OrtMap) own(((OrtSequence) run("zipmap_strings", inputs).value("scores")).get(1));
    assertThat(named.toMap(String.class, Float.class)).isEqualTo(Map.of("cat", 3f, "dog", 4f));
    assertRefused(TYPE_MISMATCH, () -> named.toMap(Long.class, Float.class), "String");
    var numbered =
        (OrtMap) own(((OrtSequence) run("zipmap_integers", inputs).value("scores")).get(0));
    assertThat(numbered.toMap(Long.class, Float.class)).isEqualTo(Map.of(10L, 1f, 20L, 2f));
  }

  @Test
  void aMapIsAnInput() {
    var keys = own(OrtDeviceTensor.of(new String[] {"c", "a"}));
    OrtMap x = own(OrtMap.of(keys, own(OrtDeviceTensor.of(new float[] {3, 1}))));
    assertThat(run("vectorize", Map.of("x", x)).get("y").toFloatArray()).containsExactly(1, 0, 3);
  }

  @Test
  void anOptionalIsPresentOrNot() {
    var content = own(OrtDeviceTensor.of(new float[] {5}));
    for (OrtBindValue x : List.of(content, own(OrtOptional.of(content)))) {
      var y = (OrtOptional) run("optional_echo", Map.of("x", x)).value("y");
      assertThat(((OrtDeviceTensor) own(y.get())).toFloatArray()).containsExactly(5);
    }
    OrtRunResult absent = run("optional_echo", Map.of("x", own(OrtOptional.empty())));
    assertThat(absent.get("present").toBooleanArray()).containsExactly(false);
    assertThat(((OrtOptional) absent.value("y")).isPresent()).isFalse();
  }

  @Test
  void askingForATensorWhereThereIsNoneLeaksNothing() {
    OrtIoBinding binding = bind(openWithKernels("zipmap_strings"));
    binding.bindInput("x", hostRows(1, 2));
    binding.run();
    assertRefused(TYPE_MISMATCH, () -> binding.output("scores"), "value(name)");
  }
}
