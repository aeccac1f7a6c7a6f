<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parallax</groupId>
    <artifactId>parallax-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>parallax-cca-api</artifactId>
  <description>Views, preprocessing, the estimator interfaces, tuning and tests</description>

  <dependencies>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-numerics</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-numbers-gamma</artifactId>
    </dependency>
  </dependencies>
</project>
