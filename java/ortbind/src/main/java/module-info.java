/** Safe, zero-copy ONNX Runtime inference. Run with {@code --enable-native-access=dev.ortbind}. */
module dev.ortbind {
  requires static jdk.jfr;
  requires static org.jspecify;

  exports dev.ortbind;
}
