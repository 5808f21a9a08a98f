<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ortbind</groupId>
    <artifactId>ortbind-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>ortbind</artifactId>

  <name>ortbind</name>
  <description>Safe, zero-copy ONNX Runtime inference for Java, on the FFM API</description>

  <properties>
    <!-- True where this module is only built for the tests of another. -->
    <ortbind.skipTests>${skipTests}</ortbind.skipTests>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- The names of local variables would take 4% of the jar's 1 MB. -->
          <debuglevel>source,lines</debuglevel>
        </configuration>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <skip>${ortbind.skipTests}</skip>
              <!-- The tests use java.logging and java.management, which the module does not read. -->
              <useModulePath>false</useModulePath>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <skipTests>${ortbind.skipTests}</skipTests>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
