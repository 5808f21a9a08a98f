<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ortbind</groupId>
    <artifactId>ortbind-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>ortbind-spark-example</artifactId>

  <name>ortbind Spark example</name>
  <description>Embeds a Parquet file of sentences. It is not published.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>ortbind-spark</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
    </dependency>
    <!-- Not "provided", so that the example also runs with no Spark installed. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>ortbind-text</artifactId>
      <exclusions>
        <exclusion>
          <groupId>com.hubspot.jinjava</groupId>
          <artifactId>jinjava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
