<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ortbind</groupId>
    <artifactId>ortbind-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>text-benchmarks</artifactId>

  <name>ortbind text benchmarks</name>
  <description>The sides of ./dev bench that embed text; not published</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>benchmarks</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-embeddings</artifactId>
      <version>${langchain4j-embeddings.version}</version>
    </dependency>
    <!-- Without PyTorch, which DJL would download, it takes its mean with DJL's Rust engine. -->
    <dependency>
      <groupId>org.springframework.ai</groupId>
      <artifactId>spring-ai-transformers</artifactId>
      <version>${spring-ai.version}</version>
      <exclusions>
        <exclusion>
          <groupId>ai.djl.pytorch</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>ortbind-text</artifactId>
    </dependency>
  </dependencies>
</project>
