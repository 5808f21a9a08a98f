<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ortbind</groupId>
    <artifactId>ortbind-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>ortbind-spark</artifactId>

  <name>ortbind for Spark</name>
  <description>Batch inference on Apache Spark DataFrames with ortbind</description>

  <properties>
    <!-- For Javadoc: some of Spark's jars are no valid modules. -->
    <legacyMode>true</legacyMode>
    <!-- True where this module is only built for the tests of another. -->
    <spark.skipTests>${skipTests}</spark.skipTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>ortbind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <!-- Only for embedding text. -->
    <dependency>
      <groupId>dev.ortbind</groupId>
      <artifactId>ortbind-text</artifactId>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>com.hubspot.jinjava</groupId>
          <artifactId>jinjava</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.microsoft.onnxruntime</groupId>
          <artifactId>onnxruntime</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Spark's jars share packages, so no module can require them. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.ortbind.spark</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <skipTests>${spark.skipTests}</skipTests>
          <!-- The cluster tests stop the local context that the others share, so they go last. -->
          <runOrder>reversealphabetical</runOrder>
          <environmentVariables>
            <SPARK_HOME>${project.build.directory}/spark</SPARK_HOME>
            <SPARK_SCALA_VERSION>2.13</SPARK_SCALA_VERSION>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
