<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parallax</groupId>
    <artifactId>parallax-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>parallax-examples</artifactId>
  <description>Lessons, custom variants and posteriordb models</description>

  <properties>
    <!-- No other module can build meanwhile, so the tests take two JVMs. -->
    <forkCount>2</forkCount>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-ppl-data</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-cca-io</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-formats</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-cca-report</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
