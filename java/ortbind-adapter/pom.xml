<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ortbind</groupId>
    <artifactId>ortbind-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>ortbind-adapter</artifactId>

  <name>ortbind adapter</name>
  <description>ortbind over the sessions and tensors of the official ONNX Runtime binding</description>

  <dependencies>
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>ortbind</artifactId>
    </dependency>
    <!-- The application has chosen onnxruntime or onnxruntime_gpu, and its version. -->
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
