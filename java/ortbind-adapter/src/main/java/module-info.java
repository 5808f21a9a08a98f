/**
 * ortbind over the official binding's sessions and tensors. Run with {@code
 * --enable-native-access=dev.ortbind,dev.ortbind.adapter,com.microsoft.onnxruntime}.
 */
module dev.ortbind.adapter {
  requires transitive com.microsoft.onnxruntime;
  requires transitive dev.ortbind;
  requires static org.jspecify;

  exports dev.ortbind.adapter;
}
