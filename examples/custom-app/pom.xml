<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <!-- The parent brings only JUnit, AssertJ, JSpecify and this project's checks. The archive has a pom without it, from dist/src/assembly. -->
  <parent>
    <groupId>io.rdmasim</groupId>
    <artifactId>rdmasim</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rdmasim-custom-app</artifactId>
  <description>An app of one's own, with its scenario and its tests.</description>

  <dependencies>
    <dependency>
      <groupId>io.rdmasim</groupId>
      <artifactId>rdmasim-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rdmasim</groupId>
      <artifactId>rdmasim-local</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>custom-app</finalName>
  </build>
</project>
