<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parallax</groupId>
    <artifactId>parallax-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>parallax-cca-io</artifactId>
  <description>Views from files, tables of results, and saved models</description>

  <dependencies>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-cca-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-tables</artifactId>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-cca-bayesian</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-formats</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
