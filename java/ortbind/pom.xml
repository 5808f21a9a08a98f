<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ortbind</groupId>
    <artifactId>ortbind-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>ortbind</artifactId>

  <name>ortbind</name>
  <description>Safe, zero-copy ONNX Runtime inference for Java, on the FFM API</description>
</project>
