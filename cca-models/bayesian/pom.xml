<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parallax</groupId>
    <artifactId>parallax-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>parallax-cca-bayesian</artifactId>
  <description>The Bayesian multi-view models</description>

  <!-- No other module can build meanwhile, so the tests take two JVMs. Most run too briefly to repay the optimising compiler. -->
  <properties>
    <forkCount>2</forkCount>
    <test.jit>-XX:TieredStopAtLevel=1</test.jit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-cca-api</artifactId>
    </dependency>
    <!-- No class here uses it: this artifact is documented to bring in all the estimators. -->
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-cca-classical</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parallax</groupId>
      <artifactId>parallax-ppl-inference</artifactId>
    </dependency>
  </dependencies>
</project>
