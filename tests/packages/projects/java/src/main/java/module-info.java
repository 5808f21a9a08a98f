module app {
  requires dev.ortbind;
}
